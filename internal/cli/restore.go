package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/restore"
)

const (
	restoreWorkers = 16
	// recheckDelay is the wait before targets are listed again. An operator that runs without a Lease takes one back by then.
	recheckDelay = 2 * time.Second
)

func newRestoreCommand(app *app) *cobra.Command {
	restorer, takeLease := &restore.Restorer{}, false
	var files []string
	cmd := &cobra.Command{
		Use:   "restore",
		Short: "Give every target its originals back",
		Long: `Give every target its originals back, and remove its annotation and its record. It needs only the objects: the records,
the CRDs and the operator's namespace may be gone. If a kind of your own has lost both its TargetKind and its records, give the TargetKind with -f.

It refuses while an operator holds the Lease, and exits with 2, naming them, if any target is left held.
All namespaces are restored, unless --namespace or --watch-namespace names some.`,
		Example: "  tidetable restore --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if restorer.Client, err = app.connect(); err != nil {
				return err
			}
			ctx := cmd.Context()
			if len(files) > 0 {
				restorer.Kinds, err = app.readTargetKinds(files)
			} else if restorer.Kinds, err = restorer.Client.Kinds(ctx); apierrors.IsForbidden(err) {
				err = nil // whatever the catalogue and the records cannot explain is reported as still held
			}
			if err != nil {
				return err
			}
			if len(restorer.Namespaces) == 0 {
				restorer.Namespaces = []string{app.namespaceFlag()}
			}
			work := func() error { return app.restoreAll(ctx, restorer) }
			switch {
			case restorer.DryRun:
			case takeLease:
				return restorer.WithLease(ctx, work)
			default:
				if err := restorer.CheckStopped(ctx, app.clock.Now()); err != nil {
					return err
				}
			}
			return work()
		},
	}
	addTargetKindFilesFlag(cmd, &files)
	cmd.Flags().StringVar(&restorer.OperatorNamespace, "operator-namespace", v1alpha1.DefaultNamespace, "the namespace in which the operator ran")
	cmd.Flags().StringSliceVar(&restorer.Namespaces, "watch-namespace", nil, "restore only this namespace (repeatable)")
	cmd.Flags().BoolVar(&restorer.DryRun, "dry-run", false, "print the writes without making them")
	cmd.Flags().BoolVar(&takeLease, "take-lease", false, "stop a running operator by taking its Lease, until 30 seconds after the end; for an uninstall")
	return cmd
}

// restoreAll continues after a failure, so that one broken target leaves no other asleep. Then it checks the result.
func (app *app) restoreAll(ctx context.Context, restorer *restore.Restorer) error {
	targets, forbidden, err := restorer.Find(ctx)
	if err != nil {
		return err
	}
	if len(forbidden) > 0 {
		fmt.Fprintf(app.ErrOut, "warning: you may not list these kinds, so they were not checked: %s\n", strings.Join(forbidden, ", "))
	}
	held := app.releaseAll(ctx, restorer, targets)
	if len(targets) > len(held) && !restorer.DryRun {
		time.Sleep(recheckDelay)
		left, _, err := restorer.Find(ctx)
		if err != nil {
			return err
		}
		for _, t := range left {
			if name := t.Key.Qualified(); held[name] == "" && t.Chosen() {
				held[name] = "it was taken again, so an operator is running; stop it"
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		fmt.Fprintf(app.ErrOut, "error: %s is still held: %s\n", name, held[name])
	}
	switch {
	case len(held) > 0:
		return fmt.Errorf("%d of %d targets were not restored, and keep their originals; run restore again once that is mended", len(held), max(len(held), len(targets)))
	case restorer.DryRun:
		fmt.Fprintf(app.ErrOut, "Targets that would be restored: %d\n", len(targets))
	default:
		fmt.Fprintf(app.ErrOut, "Targets restored: %d\n", len(targets))
	}
	return nil
}

// releaseAll prints the writes, and returns why each target that is still held could not be released.
func (app *app) releaseAll(ctx context.Context, restorer *restore.Restorer, targets []restore.Target) map[string]string {
	var mu sync.Mutex
	held := map[string]string{}
	// A cancelled context must not skip targets, since each has to be reported as still held.
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), restoreWorkers, len(targets), func(i int) {
		writes, err := restorer.Release(ctx, targets[i])
		mu.Lock()
		defer mu.Unlock()
		for _, write := range writes {
			fmt.Fprintln(app.Out, write)
		}
		if err != nil {
			held[targets[i].Key.Qualified()] = err.Error()
		}
	})
	return held
}
