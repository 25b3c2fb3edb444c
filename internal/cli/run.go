package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator"
	"tidetable.dev/tidetable/internal/operator/lease"
)

func newRunCommand(app *app) *cobra.Command {
	options := operator.Options{Clock: app.clock}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the operator",
		Long: `Run the operator until it is interrupted, on all namespaces unless --watch-namespace names some.

--namespace is the operator's own, which holds its Lease and the records of NodePools; ` + v1alpha1.DefaultNamespace + ` if it is not given.`,
		Example: "  tidetable run --leader-elect --namespace tidetable-system",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.Spanner.Validate(); err != nil {
				return invalidf("%w", err)
			}
			for _, name := range options.WatchNamespaces {
				if len(validation.IsDNS1123Label(name)) > 0 {
					return invalidf("--watch-namespace: %q cannot be a namespace's name; write for example team-a", name)
				}
			}
			config, err := app.restConfig()
			if err != nil {
				return err
			}
			app.startLog(slog.LevelInfo)
			options.Namespace = cmp.Or(app.namespaceFlag(), v1alpha1.DefaultNamespace)
			if options.DryRun {
				if err := app.checkNoOperator(cmd.Context(), options); err != nil {
					return err
				}
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return operator.Run(ctx, config, options)
		},
	}
	options.AddFlags(cmd.Flags())
	return cmd
}

func (app *app) startLog(level slog.Level) {
	logger := logr.FromSlogHandler(slog.NewTextHandler(app.ErrOut, &slog.HandlerOptions{Level: level}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
}

// checkNoOperator keeps a dry run from overwriting the statuses of an operator that does write.
// One that shares its Lease is its successor, as in an upgrade of the chart.
func (app *app) checkNoOperator(ctx context.Context, o operator.Options) error {
	c, err := app.connect()
	if err != nil {
		return err
	}
	running, err := lease.Running(ctx, c, o.Namespace, app.clock.Now())
	if running != nil && (!o.LeaderElect || running.Namespace != o.Namespace) {
		return fmt.Errorf("an operator is running in %s, and a dry run would overwrite its statuses; tidetable plan shows what it will do", running.Namespace)
	}
	return lo.Ternary(apierrors.IsForbidden(err), nil, err)
}
