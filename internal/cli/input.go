package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/cli/preview"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/kube"
)

// input is the flags that say where objects come from.
type input struct {
	*app
	files             []string
	allNamespaces     bool
	operatorNamespace string
	importOptions     importer.Options
}

func (in *input) addFileFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.files, "filename", "f", nil, "A file, a folder, a kustomization, or - for stdin; may be repeated")
	flags.BoolP("recursive", "R", true, "Accepted as by kubectl; folders are always read recursively")
	cobra.CheckErr(flags.MarkHidden("recursive"))
	cobra.CheckErr(cmd.MarkFlagFilename("filename", "yaml", "yml", "json"))
	addOperatorNamespaceFlag(flags, &in.operatorNamespace)
	in.importOptions.AddFlags(flags)
}

func (in *input) addClusterFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&in.allNamespaces, "all-namespaces", "A", false, "Read the whole cluster, NodePools included")
}

func addOperatorNamespaceFlag(flags *pflag.FlagSet, into *string) {
	flags.StringVar(into, "operator-namespace", v1alpha1.DefaultNamespace, "The operator's namespace, where the records and Overrides of NodePools live")
}

func (in *input) options(namespace string) preview.Options {
	return preview.Options{Now: in.clock.Now(), Namespace: namespace, OperatorNamespace: in.operatorNamespace}
}

func (in *input) readFiles(names []objectName) (*preview.Preview, importer.Result, error) {
	options := in.options(in.fileNamespace())
	options.Wanted = func(kind *object.Kind) []string {
		return lo.FilterMap(names, func(n objectName, _ int) (string, bool) { return n.name, n.means(kind) })
	}
	in.importOptions.Now = options.Now
	p, converted, err := preview.Files(in.files, in.In, options, in.importOptions)
	return p, converted, invalidIfNotExist(err)
}

// invalidIfNotExist counts a mistyped file name as invalid input.
func invalidIfNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return invalidf("%w", err)
	}
	return err
}

// connectToScope returns the cluster, and the namespace to read from it; "" is all.
func (in *input) connectToScope() (c *kube.Client, namespace string, err error) {
	if c, err = in.connect(); err != nil {
		return nil, "", fmt.Errorf("%w, or read manifests with -f", err)
	}
	if !in.allNamespaces {
		namespace, err = in.clusterNamespace()
	}
	return c, namespace, err
}

// readPreview reads the files or else the cluster, and prints the findings. It fails if there is nothing valid to plan from.
func (in *input) readPreview(ctx context.Context, names []objectName) (p *preview.Preview, err error) {
	if len(in.files) > 0 {
		p, _, err = in.readFiles(names)
	} else {
		p, err = in.readCluster(ctx, names)
	}
	if err != nil {
		return nil, err
	}
	findings := p.Findings
	if !manifest.Refused(findings) {
		findings = slices.Concat(findings, p.MissingInputs())
	}
	return p, printFindings(in.ErrOut, findings)
}

func (in *input) readCluster(ctx context.Context, names []objectName) (*preview.Preview, error) {
	c, namespace, err := in.connectToScope()
	if err != nil {
		return nil, err
	}
	var namedKinds []schema.GroupKind
	for i := range names {
		if err := names[i].resolve(ctx, in.app); err != nil {
			return nil, err
		}
		namedKinds = append(namedKinds, names[i].gvk.GroupKind())
	}
	if i := slices.IndexFunc(names, objectName.clusterScoped); i >= 0 && !in.allNamespaces {
		if slices.ContainsFunc(names, func(n objectName) bool { return !n.clusterScoped() }) {
			return nil, invalidf("a %s is in no namespace; to name one beside other kinds, add -A", names[i].gvk.Kind)
		}
		namespace = in.operatorNamespace
	}
	return preview.Cluster(ctx, c, in.options(namespace), namedKinds...)
}

// printFindings writes one on each line, and fails if any is a refusal.
func printFindings(w io.Writer, findings []manifest.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	if _, err := fmt.Fprintln(w, strings.Join(manifest.Texts(findings), "\n")); err != nil || !manifest.Refused(findings) {
		return err
	}
	return exitSilently(exitInvalid)
}

// namespaceOfNames is the namespace in which to look for a KIND/NAME; "" is any.
func (in *input) namespaceOfNames() string {
	if in.allNamespaces {
		return ""
	}
	return in.namespaceFlag()
}
