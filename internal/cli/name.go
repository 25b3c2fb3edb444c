package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/preview"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/kube"
)

// objectName is a KIND/NAME argument.
type objectName struct {
	kind, name string
	gvk        schema.GroupVersionKind // empty for a kind outside the catalogue, until it is resolved
	// kinds has the cluster's TargetKinds once such a kind is resolved.
	kinds kinds.Table
}

func (n objectName) String() string { return cmp.Or(n.gvk.Kind, n.kind) + "/" + n.name }

func parseName(arg string) (objectName, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(arg), "/")
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return objectName{}, invalidf("%q is not KIND/NAME; write for example deployment/web, and give its namespace with -n", arg)
	}
	n := objectName{kind: strings.ToLower(kind), name: name, kinds: kinds.Builtin}
	for _, known := range kinds.Builtin {
		if n.means(known) && (!known.NeedsAPIVersion || strings.Contains(n.kind, ".")) {
			n.gvk = known.GroupVersionKind
		}
	}
	return n, nil
}

func parseNames(args []string) ([]objectName, error) {
	return lo.MapErr(args, func(arg string, _ int) (objectName, error) { return parseName(arg) })
}

func (n objectName) means(kind *object.Kind) bool {
	return n.kind == kind.ShortName || n.kind == kind.Resource || n.matchesKind(kind.GroupKind())
}

// matchesKind reports whether the kind is written as kubectl takes it: singular or plural, with or without its group.
func (n objectName) matchesKind(gk schema.GroupKind) bool {
	plural, singular := meta.UnsafeGuessKindToResource(gk.WithVersion("v1"))
	full, typed := schema.ParseResourceArg(n.kind)
	return (typed.Resource == plural.Resource || typed.Resource == singular.Resource) &&
		(typed.Group == "" || typed.Group == gk.Group || full != nil && full.Group == gk.Group)
}

func (n objectName) clusterScoped() bool { return n.kinds.ClusterScoped(n.gvk.GroupKind()) }

func (n objectName) isOverride() bool {
	return n.matchesKind(v1alpha1.GroupVersion.WithKind(v1alpha1.KindOverride).GroupKind())
}

// resolve looks up a custom kind in the API server's discovery, which every user may read.
func (n *objectName) resolve(ctx context.Context, app *app) error {
	if !n.gvk.Empty() {
		return nil
	}
	config, err := app.restConfig()
	if err != nil {
		return err
	}
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	cached := memory.NewMemCacheClient(server)
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(cached), cached, nil)
	n.gvk, err = mapper.KindFor(schema.ParseGroupResource(n.kind).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return invalidf("the cluster has no kind %q; write for example %s/%s", n.kind, cmp.Or(problem.Closest(n.kind, kindNames(n.kinds)), "deployment"), n.name)
	} else if err != nil {
		return err
	}
	c, err := kube.New(config)
	if err == nil {
		n.kinds, err = c.Kinds(ctx)
	}
	return lo.Ternary(apierrors.IsForbidden(err), nil, err) // the operator checks what the catalogue cannot
}

func kindNames(table kinds.Table) []string {
	return lo.UniqMap(table, func(kind *object.Kind, _ int) string { return strings.ToLower(kind.Kind) })
}

// find returns the targets of that name, in any of the preview's namespaces.
func (n objectName) find(p *preview.Preview, namespace string) ([]*timeline.Target, error) {
	var found []*timeline.Target
	var others []string
	for _, t := range p.All() {
		for _, ref := range t.Names {
			kind := ref.GroupKind == n.gvk.GroupKind() || n.gvk.Empty() && n.matchesKind(ref.GroupKind)
			if kind && ref.Name == n.name && (namespace == "" || ref.Namespace == "" || ref.Namespace == namespace) {
				found = append(found, t)
			}
			others = append(others, ref.String())
		}
	}
	if len(found) > 0 {
		return slices.Compact(found), nil
	}
	if !n.gvk.Empty() { // another group may have a kind of that name, as Knative has Service
		if found, err := (objectName{kind: n.kind, name: n.name}).find(p, namespace); err == nil {
			return found, nil
		}
	}
	advice := "check the name and -n"
	if closest := problem.Closest(n.String(), others); closest != "" && closest != n.String() {
		advice = "did you mean " + closest + "?"
	}
	return nil, invalidf("there is no %s, and no Schedule or Override names it; %s", n, advice)
}

func completeKind(_ *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	words := lo.Map(kindNames(kinds.Builtin), func(name string, _ int) string { return name + "/" })
	return words, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

func exactlyOneName(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one target as KIND/NAME, such as deployment/web")
	}
	return nil
}
