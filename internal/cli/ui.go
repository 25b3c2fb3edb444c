package cli

import (
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"tidetable.dev/tidetable/internal/ui"
)

func newUICommand(app *app) *cobra.Command {
	options := ui.Options{Clock: app.clock}
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the live page: what sleeps and why, with buttons to wake it",
		Long: `Serve the live page on loopback, with your own kubeconfig and rights, and print its URL. The URL has a random token, so keep it to yourself.
It shows every namespace that you may read, or the one of -n.

With --oidc-issuer-url it serves anyone who signs in there, and asks the API server what each may see and wake.
The client's secret, if it has one, is in the environment variable ` + ui.SecretVariable + `.`,
		Example: "  tidetable ui",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := options.Validate(); err != nil {
				return invalidf("%w", err)
			}
			c, err := app.connect()
			if err != nil {
				return err
			}
			if options.Namespace = app.namespaceFlag(); options.Namespace == "" {
				if options.FallbackNamespace, err = app.clusterNamespace(); err != nil {
					return err
				}
			}
			options.OIDC.ClientSecret = os.Getenv(ui.SecretVariable)
			app.startLog(lo.Ternary(options.OIDC.IssuerURL == "", slog.LevelWarn, slog.LevelInfo))
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return explainAPIError(ui.Serve(ctx, c, options, func(url string) { fmt.Fprintln(app.Out, url) }))
		},
	}
	options.AddFlags(cmd.Flags())
	addOperatorNamespaceFlag(cmd.Flags(), &options.OperatorNamespace)
	return cmd
}
