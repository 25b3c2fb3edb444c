package target

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const maxKinds = 16

// ClaimKey names a Schedule, a ClusterSchedule or an Override.
type ClaimKey struct{ Kind, Namespace, Name string }

// ClaimKeyOf names the source with that ID, as a record in the namespace lists it.
func ClaimKeyOf(namespace, id string) ClaimKey {
	kind, rest, _ := strings.Cut(id, "/")
	name, _, _ := strings.Cut(rest, "/")
	if kind == v1alpha1.KindClusterSchedule {
		namespace = ""
	}
	return ClaimKey{kind, namespace, name}
}

// ID is the name under which reasons and records list the source.
func (k ClaimKey) ID() string { return k.Kind + "/" + k.Name }

// Claim is a source and the targets that it is aimed at. It is never modified once it is in an Inventory.
type Claim struct {
	ClaimKey
	Source *plan.Source
	// Kinds is empty for an Override that wakes whatever is scheduled.
	Kinds      []schema.GroupVersionKind
	TargetName string
	// Absent is true while it is suspended or done.
	Absent bool
	// Unknown says why its answer cannot be known. Its targets then stay as they are.
	Unknown string

	// Ambiguous are kinds of the target's apiVersion that have the name of a known kind. The claim depends on whether they exist.
	Ambiguous []schema.GroupKind

	selector, namespaces labels.Selector
	aimed                bool // the target, at least, is valid
}

// Scope is what a target is read against.
type Scope struct {
	OperatorNamespace string
	// Serves reports whether a kind exists, or why that is not known yet. It may be nil.
	Serves func(schema.GroupVersionKind) (bool, error)
}

// namesakes are kinds that are known to exist, even where they are not installed or not among the files.
var namesakes = []schema.GroupKind{
	{Group: "apps.kruise.io", Kind: "StatefulSet"},
	{Group: "apps.pingcap.com", Kind: "StatefulSet"},
}

// Aim compiles a source's target, and checks its settings against the kinds. The claim is usable only if nothing is refused.
// An Override may reach a cluster-scoped kind only from the operator's namespace.
func Aim(key ClaimKey, spec *v1alpha1.Target, source *plan.Source, scope Scope) (*Claim, problem.List) {
	var problems problem.List
	path := field.NewPath("spec", "target")
	c := &Claim{ClaimKey: key, Source: source, TargetName: spec.Name}
	c.selector = selector(spec.Selector, path.Child("selector"), &problems)
	c.namespaces = selector(spec.NamespaceSelector, path.Child("namespaceSelector"), &problems)
	switch {
	case (spec.Name == "") == (spec.Selector == nil):
		problems.Refuse(path, "give either name or selector; selector: {} is all")
	case spec.Name != "" && len(validation.IsDNS1123Subdomain(spec.Name)) > 0:
		problems.Refuse(path.Child("name"), "%q cannot be an object's name; write the name alone, in lower case, such as web", spec.Name)
	case spec.Name != "" && len(spec.Kinds) > 0:
		problems.Refuse(path.Child("kinds"), "kinds needs a selector; beside a name write kind: %s", spec.Kinds[0])
	}
	if spec.NamespaceSelector != nil && key.Kind != v1alpha1.KindClusterSchedule {
		problems.Refuse(path.Child("namespaceSelector"), "a %s reaches only its own namespace; remove this, or use a ClusterSchedule", key.Kind)
	}

	before := len(problems)
	c.resolveKinds(spec, path, scope, &problems)
	if len(problems) == before {
		c.checkScope(spec, path, scope.OperatorNamespace, &problems)
		c.aimed = !problems.Refused()
		c.checkSettings(&problems)
	}
	return c, problems
}

func selector(spec *metav1.LabelSelector, path *field.Path, problems *problem.List) labels.Selector {
	if spec == nil {
		return nil
	}
	s, err := metav1.LabelSelectorAsSelector(spec)
	if err != nil {
		problems.Refuse(path, "%v; write for example {matchLabels: {env: dev}}", err)
	}
	return s
}

func (c *Claim) resolveKinds(spec *v1alpha1.Target, path *field.Path, scope Scope, problems *problem.List) {
	names, at := spec.Kinds, path.Child("kinds").Index
	switch {
	case spec.Kind != "" && len(spec.Kinds) > 0:
		problems.Refuse(path.Child("kinds"), "give either kind or kinds")
	case spec.Kind != "":
		names, at = []string{spec.Kind}, func(int) *field.Path { return path.Child("kind") }
	case len(names) > maxKinds:
		problems.Refuse(path.Child("kinds"), "%d kinds are more than the limit of %d", len(names), maxKinds)
		return
	case len(names) == 0 && !c.onlyWakes():
		problems.Refuse(path.Child("kind"), "the target needs a kind, such as kind: Deployment")
	}
	gv, err := schema.ParseGroupVersion(spec.APIVersion)
	if err != nil || spec.APIVersion != "" && (len(validation.IsDNS1035Label(gv.Version)) > 0 || !strings.HasPrefix(gv.Version, "v") ||
		gv.Group != "" && len(validation.IsDNS1123Subdomain(gv.Group)) > 0) {
		problems.Refuse(path.Child("apiVersion"), "%q is not a group and a version; write for example argoproj.io/v1alpha1", spec.APIVersion)
		return
	}
	for i, name := range names {
		known := Named(name)
		switch {
		case known != nil && (gv.Empty() || gv.Group == known.Group || len(names) > 1 && !c.groupHas(gv.WithKind(name), scope)):
			c.Kinds = append(c.Kinds, known.GroupVersionKind)
		case !gv.Empty():
			c.Kinds = append(c.Kinds, gv.WithKind(name))
		default:
			problems.Refuse(at(i), "%q is not a kind that Tidetable knows; %s", name, kindHint(name))
		}
	}
}

// groupHas decides a known name in a list of kinds: it means the apiVersion's kind, if there is one, and else the known one.
func (c *Claim) groupHas(gvk schema.GroupVersionKind, scope Scope) bool {
	if known := slices.Contains(namesakes, gvk.GroupKind()); known || scope.Serves == nil {
		return known
	}
	c.Ambiguous = append(c.Ambiguous, gvk.GroupKind())
	served, err := scope.Serves(gvk)
	if err != nil {
		c.Unknown = err.Error()
	}
	return served || err != nil
}

func (c *Claim) onlyWakes() bool {
	return c.Source.Override && c.TargetName == "" && c.Source.Rules[0].Set.Original && len(plan.Lacks(c.Source.Rules[0].Set)) == 0
}

func kindHint(name string) string {
	var names []string
	for _, kind := range Kinds {
		names = append(names, kind.Kind)
	}
	short := map[string]string{"hpa": HPA.Kind, "deploy": Deployment.Kind, "sts": StatefulSet.Kind}
	if meant := cmp.Or(short[strings.ToLower(name)], problem.Closest(name, names)); meant != "" {
		return "write " + meant + ", or add the apiVersion of a scalable kind of your own"
	}
	return "write one of " + strings.Join(names, ", ") + ", or add its apiVersion, such as argoproj.io/v1alpha1"
}

func (c *Claim) checkScope(spec *v1alpha1.Target, path *field.Path, operatorNamespace string, problems *problem.List) {
	for _, gvk := range c.Kinds {
		known := Known(gvk.GroupKind())
		switch clusterScoped := known != nil && known.ClusterScoped; {
		case clusterScoped && c.Kind == v1alpha1.KindSchedule:
			problems.Refuse(path.Child("kind"), "a Schedule reaches only its own namespace, and a %s is in none; use kind: ClusterSchedule", gvk.Kind)
		case clusterScoped && c.Kind == v1alpha1.KindOverride && c.Namespace != operatorNamespace:
			problems.Refuse(path.Child("kind"), "an Override reaches a %s only from the operator's namespace; create it in %s", gvk.Kind, operatorNamespace)
		case clusterScoped && spec.NamespaceSelector != nil && len(c.Kinds) == 1:
			problems.Refuse(path.Child("namespaceSelector"), "a %s is in no namespace; remove this", gvk.Kind)
		case !clusterScoped && c.Kind == v1alpha1.KindClusterSchedule && spec.NamespaceSelector == nil:
			problems.Refuse(path.Child("namespaceSelector"), "a ClusterSchedule must say in which namespaces; write for example {matchLabels: {env: dev}}, or {} for all")
			return
		}
	}
}

func (c *Claim) checkSettings(problems *problem.List) {
	var shapes []plan.Shape
	for _, gvk := range c.Kinds {
		known := Known(gvk.GroupKind())
		if known == nil {
			shapes = append(shapes, plan.Count)
			continue
		}
		shapes = append(shapes, known.Shape)
		for _, rule := range c.Source.Rules {
			if known.check != nil {
				known.check(rule, problems)
			}
		}
	}
	report := problems.Warn
	if c.TargetName != "" {
		report = problems.Refuse
	}
	for _, rule := range c.Source.Rules {
		for _, name := range plan.Lacks(rule.Set, shapes...) {
			report(rule.SetPath().Child(name), "a %s has no %s; it takes %s", c.Kinds[0].Kind, name, strings.Join(shapes[0].SettingNames(), ", "))
		}
	}
}

// Covers reports whether the claim names a kind.
func (c *Claim) Covers(gk schema.GroupKind) bool {
	return slices.ContainsFunc(c.Kinds, func(gvk schema.GroupVersionKind) bool { return gvk.GroupKind() == gk })
}

// Named returns the one object that the claim names, if it does not select.
func (c *Claim) Named() (Ref, bool) {
	if c.TargetName == "" || c.namespaces != nil || len(c.Kinds) != 1 {
		return Ref{}, false
	}
	return RefTo(c.Namespace, v1alpha1.ObjectRef{APIVersion: c.Kinds[0].GroupVersion().String(), Kind: c.Kinds[0].Kind, Name: c.TargetName}), true
}

func (c *Claim) selects(o *Object) bool {
	if !c.Covers(o.Kind.GroupKind()) {
		return false
	}
	if c.selector == nil {
		return o.Name == c.TargetName
	}
	return c.selector.Matches(labels.Set(o.Labels))
}
