package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/cli/preview"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/kube"
)

func newImportCommand(app *app) *cobra.Command {
	in := &input{app: app}
	var keepGoing bool
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Convert other tools' schedules, from files or a cluster",
		Long: `Print other tools' schedules as Tidetable's manifests. Nothing is applied.
What cannot keep its meaning, and the steps that make the switch without losing an original, go to stderr.`,
		Example: `  tidetable import -f deploy/ > tidetable.yaml
  tidetable import -A > tidetable.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			converted, err := in.convert(cmd.Context())
			if err != nil {
				return err
			}
			refused := printFindings(app.ErrOut, converted.Findings)
			switch {
			case refused != nil && !keepGoing:
				app.logf("Nothing was printed. Mend the errors, or add --keep-going to convert the rest.")
				return refused
			case len(converted.Output) == 0:
				app.logf("There is nothing to convert.")
			}
			if err := importer.Write(app.Out, converted.Output); err != nil {
				return err
			}
			if len(converted.Steps) > 0 {
				app.logf("To switch, in this order:")
			}
			for i, step := range converted.Steps {
				app.logf("%3d. %s", i+1, step)
			}
			return refused
		},
	}
	in.addFileFlags(cmd)
	in.addClusterFlags(cmd)
	cmd.Flags().BoolVar(&keepGoing, "keep-going", false, "Print what can be converted even if something is refused; the exit code is still 1")
	return cmd
}

func (in *input) convert(ctx context.Context) (importer.Result, error) {
	if len(in.files) > 0 {
		p, converted, err := in.readFiles(nil)
		if err == nil {
			converted.Findings = p.Findings // those of validate too
		}
		return converted, err
	}
	c, namespace, err := in.connectToScope()
	if err != nil {
		return importer.Result{}, err
	}
	var docs []*manifest.Document
	for _, gvk := range importer.Kinds() {
		if kinds.Builtin.ClusterScoped(gvk.GroupKind()) && namespace != "" {
			continue
		}
		listed, err := listServed(ctx, c, gvk, namespace)
		switch {
		case apierrors.IsForbidden(err) && !in.importOptions.Needs(gvk):
			in.logf("warning: you may not read the kind %s, so any schedule in it is left out", gvk.Kind)
		case err != nil && !meta.IsNoMatchError(err):
			return importer.Result{}, fmt.Errorf("cannot read the %s objects, and an import without them could be wrong: %w", gvk.Kind, err)
		}
		docs = append(docs, listed...)
	}
	in.importOptions.Now = in.clock.Now()
	return importer.Convert(docs, in.importOptions), nil
}

// listServed reads a kind that has no version in the one that the cluster prefers.
func listServed(ctx context.Context, c *kube.Client, gvk schema.GroupVersionKind, namespace string) ([]*manifest.Document, error) {
	if gvk.Version == "" {
		mapping, err := c.RESTMapper().RESTMapping(gvk.GroupKind())
		if err != nil {
			return nil, err
		}
		gvk = mapping.GroupVersionKind
	}
	return preview.List(ctx, c, gvk, namespace)
}
