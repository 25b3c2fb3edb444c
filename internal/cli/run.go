package cli

import (
	"cmp"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/operator"
)

func newRunCommand(app *app) *cobra.Command {
	options := operator.Options{Clock: app.clock}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the operator",
		Long: `Run the operator, on all namespaces, until it is interrupted.

--namespace is the operator's own, which holds its Lease and the records of NodePools; ` + v1alpha1.DefaultNamespace + ` if it is not given.`,
		Example: "  tidetable run --leader-elect --namespace tidetable-system",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.Spanner.Validate(); err != nil {
				return invalidf("%w", err)
			}
			config, err := app.restConfig()
			if err != nil {
				return err
			}
			logger := logr.FromSlogHandler(slog.NewTextHandler(app.ErrOut, nil))
			log.SetLogger(logger)
			klog.SetLogger(logger)

			options.Namespace = cmp.Or(app.namespaceFlag(), v1alpha1.DefaultNamespace)
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return operator.Run(ctx, config, options)
		},
	}
	options.AddFlags(cmd.Flags())
	return cmd
}
