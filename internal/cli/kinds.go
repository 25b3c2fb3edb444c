package cli

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/kube"
	"tidetable.dev/tidetable/internal/render"
)

type kindsOptions struct {
	*app
	files                     []string
	operatorNamespace, output string
}

func newKindsCommand(app *app) *cobra.Command {
	o := &kindsOptions{app: app}
	cmd := &cobra.Command{
		Use:   "kinds [KIND...]",
		Short: "List the kinds that can be scheduled: what is written, the guards, and whether each is served and permitted",
		Long: `List the catalogue, with the TargetKinds of the cluster or, with -f, of the files.
SERVED and PERMITTED come from the cluster, and are "?" where it cannot tell you.`,
		Example: `  tidetable kinds
  tidetable kinds prometheus -o yaml`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args) },
	}
	addTargetKindFilesFlag(cmd, &o.files)
	addOperatorNamespaceFlag(cmd.Flags(), &o.operatorNamespace)
	cmd.Flags().StringVarP(&o.output, "output", "o", "table", "One of table and yaml, which prints each as a TargetKind")
	return cmd
}

func addTargetKindFilesFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVarP(files, "filename", "f", nil, "A file or a folder with TargetKinds, or - for stdin; may be repeated")
	cobra.CheckErr(cmd.MarkFlagFilename("filename", "yaml", "yml", "json"))
}

// readTargetKinds returns the catalogue with the TargetKinds of some files in it.
func (app *app) readTargetKinds(files []string) (kinds.Table, error) {
	p, _, err := (&input{app: app, files: files, operatorNamespace: v1alpha1.DefaultNamespace}).readFiles(nil)
	if err != nil {
		return nil, err
	}
	return p.Kinds(), printFindings(app.ErrOut, p.Findings)
}

func (o *kindsOptions) run(ctx context.Context, names []string) error {
	if o.output != "table" && o.output != "yaml" {
		return invalidf("--output: %q is not a format; write table or yaml", o.output)
	}
	table, c, err := o.readTable(ctx)
	if err != nil {
		return err
	}
	if table, err = selectKinds(table, names); err != nil {
		return err
	}
	if o.output == "yaml" {
		return o.printTargetKinds(table)
	}
	rows := lo.Map(table, func(kind *object.Kind, _ int) render.KindRow { return render.KindRow{Kind: kind} })
	if c != nil {
		if err := o.askCluster(ctx, c, table, rows); err != nil {
			return err
		}
	}
	return render.Kinds(bufio.NewWriter(o.Out), rows)
}

// readTable returns no client if the table does not come from a cluster.
func (o *kindsOptions) readTable(ctx context.Context) (table kinds.Table, c *kube.Client, err error) {
	if len(o.files) > 0 {
		table, err = o.readTargetKinds(o.files)
		return table, nil, err
	}
	if c, err = o.connect(); err == nil {
		table, err = c.Kinds(ctx)
	}
	if err != nil {
		o.logf("warning: this is the catalogue alone: %v", err)
		return kinds.Builtin, nil, nil
	}
	return table, c, nil
}

// selectKinds sorts the kinds, and keeps the named ones if there are any.
func selectKinds(table kinds.Table, names []string) (kinds.Table, error) {
	selected := lo.Ternary(len(names) == 0, slices.Clone(table), nil)
	for _, name := range names {
		named := lo.Filter(table, func(kind *object.Kind, _ int) bool { return objectName{kind: strings.ToLower(name)}.means(kind) })
		if len(named) == 0 {
			meant := lo.CoalesceOrEmpty(problem.Closest(strings.ToLower(name), kindNames(table)), "no name, to list all")
			return nil, invalidf("%q is not a kind that Tidetable knows; write %s", name, meant)
		}
		selected = lo.Union(selected, named)
	}
	slices.SortFunc(selected, func(a, b *object.Kind) int {
		return strings.Compare(strings.ToLower(a.Kind+" "+a.Group), strings.ToLower(b.Kind+" "+b.Group))
	})
	return selected, nil
}

func (o *kindsOptions) askCluster(ctx context.Context, c *kube.Client, table kinds.Table, rows []render.KindRow) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kube.Concurrency)
	for i := range rows {
		group.Go(func() error {
			row := &rows[i]
			kind, err := c.Resolve(ctx, table, row.GroupKind())
			switch {
			case errors.Is(err, kube.ErrUnschedulable):
				row.Problem = err.Error()
				return nil
			case errors.Is(err, kube.ErrAbsent):
				row.Served, kind = new(false), row.Kind
			case err != nil:
				return err
			default:
				row.Served = new(true)
			}
			permitted, err := c.OperatorMayWrite(ctx, o.operatorNamespace, kind)
			if err == nil && kind.Resource != "" {
				row.Permitted = &permitted
			}
			return lo.Ternary(apierrors.IsForbidden(err), nil, err) // only an administrator may ask about another account
		})
	}
	return group.Wait()
}

func (o *kindsOptions) printTargetKinds(table kinds.Table) error {
	out := bufio.NewWriter(o.Out)
	for _, kind := range table {
		described := v1alpha1.TargetKind{TypeMeta: typeMeta(v1alpha1.KindTargetKind), Spec: *kind.Spec}
		described.Name = lo.CoalesceOrEmpty(kind.DescribedBy, strings.TrimSuffix(kind.Resource+"."+kind.Group, "."))
		text, err := yaml.Marshal(described)
		if err != nil {
			return err
		}
		_, _ = out.WriteString("---\n" + string(text)) // Flush reports it
	}
	return out.Flush()
}
