package cli

import (
	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/render"
)

func newValidateCommand(app *app) *cobra.Command {
	in := &input{app: app}
	cmd := &cobra.Command{
		Use:   "validate -f PATH",
		Short: "Check manifests, and list every problem with its file, line and field",
		Long: `Check manifests as the webhook and the operator would, with no cluster. Other tools' manifests are read as import would convert them.
Where the targets' manifests are among the files, the rules are checked against them too.`,
		Example: `  tidetable validate -f deploy/
  helm template . | tidetable validate -f -`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, _, err := in.readFiles(nil)
			if err != nil {
				return err
			}
			err = printFindings(app.ErrOut, p.Findings)
			app.logf("%s checked: %s", render.Count(p.Checked, "object"), countFindings(p.Findings))
			return err
		},
	}
	in.addFileFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	return cmd
}

func countFindings(findings []manifest.Finding) string {
	warnings := lo.CountBy(findings, func(f manifest.Finding) bool { return f.Warning })
	refusals := len(findings) - warnings
	switch {
	case refusals+warnings == 0:
		return "no problems"
	case refusals == 0:
		return render.Count(warnings, "warning")
	case warnings == 0:
		return render.Count(refusals, "error")
	}
	return render.Count(refusals, "error") + ", " + render.Count(warnings, "warning")
}
