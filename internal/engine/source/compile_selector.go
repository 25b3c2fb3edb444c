package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

const maxKinds = 16

// AllKinds, in spec.target.kinds, stands for every namespaced kind that need not be named.
const AllKinds = "*"

// TargetPath is where a source's manifest has its Selector.
var TargetPath = field.NewPath("spec", "target")

// compileSelector also checks the rules' settings against the kinds.
func (s *Source) compileSelector(spec *v1alpha1.Target, env Env) {
	var problems problem.List
	s.TargetName = spec.Name
	s.labels = labelSelector(spec.Selector, TargetPath.Child("selector"), &problems)
	s.namespaces = labelSelector(spec.NamespaceSelector, TargetPath.Child("namespaceSelector"), &problems)
	switch {
	case (spec.Name == "") == (spec.Selector == nil):
		problems.Refuse(TargetPath, "give either name or selector; selector: {} is all")
	case spec.Name != "" && len(validation.IsDNS1123Subdomain(spec.Name)) > 0:
		problems.Refuse(TargetPath.Child("name"), "%q cannot be an object's name; write the name alone, in lower case, such as web", spec.Name)
	case spec.Name != "" && len(spec.Kinds) > 0:
		problems.Refuse(TargetPath.Child("kinds"), "kinds needs a selector; beside a name write kind: %s", spec.Kinds[0])
	}
	if spec.NamespaceSelector != nil && s.Key.Kind != v1alpha1.KindClusterSchedule {
		problems.Refuse(TargetPath.Child("namespaceSelector"), "a %s reaches only its own namespace; remove this, or use a ClusterSchedule", s.Key.Kind)
	}

	before := len(problems)
	s.resolveKinds(spec, env, &problems)
	if len(problems) == before {
		s.checkScope(spec, env, &problems)
		s.valid = !problems.Refused()
		s.checkSettings(env.Kinds, &problems)
	}
	if s.TargetName != "" && s.namespaces == nil && len(s.Kinds) == 1 {
		apiVersion, kind := s.Kinds[0].ToAPIVersionAndKind()
		s.named = new(env.Kinds.Ref(s.Key.Namespace, v1alpha1.ObjectRef{APIVersion: apiVersion, Kind: kind, Name: s.TargetName}))
	}
	s.Problems = append(s.Problems, problems...)
}

func labelSelector(spec *metav1.LabelSelector, path *field.Path, problems *problem.List) labels.Selector {
	if spec == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(spec)
	if err != nil {
		problems.Refuse(path, "%v; write for example {matchLabels: {env: dev}}", err)
	}
	return selector
}

func (s *Source) resolveKinds(spec *v1alpha1.Target, env Env, problems *problem.List) {
	names, pathOf := spec.Kinds, TargetPath.Child("kinds").Index
	switch {
	case spec.Kind != "" && len(spec.Kinds) > 0:
		problems.Refuse(TargetPath.Child("kinds"), "give either kind or kinds")
	case spec.Kind != "":
		names, pathOf = []string{spec.Kind}, func(int) *field.Path { return TargetPath.Child("kind") }
	case len(names) > maxKinds:
		problems.Refuse(TargetPath.Child("kinds"), "%d kinds are more than the limit of %d", len(names), maxKinds)
		return
	case len(names) == 0 && !s.onlyWakes():
		problems.Refuse(TargetPath.Child("kind"), "the target needs a kind, such as kind: Deployment")
	}
	gv, ok := parseAPIVersion(spec.APIVersion)
	if !ok {
		problems.Refuse(TargetPath.Child("apiVersion"), "%q is not a group and a version; write for example argoproj.io/v1alpha1", spec.APIVersion)
		return
	}
	for i, name := range names {
		name = env.Kinds.Spelling(gv.Group, name)
		known := env.Kinds.Named(name)
		switch own := env.Kinds.Get(gv.WithKind(name).GroupKind()); {
		case name == AllKinds && spec.Name != "":
			problems.Refuse(pathOf(i), "%q needs a selector; beside a name write one kind, such as Deployment", name)
		case name == AllKinds:
			s.Wildcard = true
		case own != nil && !gv.Empty():
			s.Kinds = append(s.Kinds, own.GroupVersionKind)
		case known != nil && (gv.Empty() || len(names) > 1 && !s.groupHas(gv.Group, known, env)):
			s.Kinds = append(s.Kinds, known.GroupVersionKind)
		case !gv.Empty():
			s.Kinds = append(s.Kinds, gv.WithKind(name))
		default:
			s.UnknownKind = true
			problems.Refuse(pathOf(i), "%q %s", name, kindHint(name, env.Kinds))
		}
	}
	s.listedKinds = len(s.Kinds)
	for _, kind := range env.Kinds.Wildcard() {
		if s.Wildcard && !s.HasKind(kind.GroupKind()) {
			s.Kinds = append(s.Kinds, kind.GroupVersionKind)
		}
	}
}

func parseAPIVersion(text string) (_ schema.GroupVersion, ok bool) {
	gv, err := schema.ParseGroupVersion(text)
	validVersion := strings.HasPrefix(gv.Version, "v") && len(validation.IsDNS1035Label(gv.Version)) == 0
	validGroup := gv.Group == "" || len(validation.IsDNS1123Subdomain(gv.Group)) == 0
	return gv, text == "" || err == nil && validVersion && validGroup
}

// groupHas reports whether a group has its own kind of a known kind's name. In a list of kinds the name then means that one.
func (s *Source) groupHas(group string, known *object.Kind, env Env) bool {
	if certain := slices.Contains(known.AlsoIn, group); certain || env.Serves == nil {
		return certain
	}
	gk := schema.GroupKind{Group: group, Kind: known.Kind}
	s.Ambiguous = append(s.Ambiguous, gk)
	served, err := env.Serves(gk)
	if err != nil {
		s.cannotEvaluate(ReasonProgressing, err.Error())
	}
	return served || err != nil
}

func (s *Source) onlyWakes() bool {
	return s.Override && s.TargetName == "" && s.Rules[0].Set.Original && plan.OnlyOriginal(s.Rules[0].Set)
}

func kindHint(name string, table kinds.Table) string {
	if named := table.AllNamed(name); len(named) > 0 {
		return "is a kind in several projects; add its apiVersion, such as " + named[0].Group + "/" + cmp.Or(named[0].Version, "v1")
	}
	meant := problem.Closest(name, lo.Map(table, func(kind *object.Kind, _ int) string { return kind.Kind }))
	if kind := table.ShortNamed(strings.ToLower(name)); kind != nil {
		meant = kind.Kind
	}
	return "is not a kind that Tidetable knows; write " + cmp.Or(meant, "one that `tidetable kinds` lists, such as Deployment") +
		", or describe yours in a TargetKind, or add its apiVersion if it has /scale"
}

func (s *Source) checkScope(spec *v1alpha1.Target, env Env, problems *problem.List) {
	for _, gvk := range s.Kinds {
		switch clusterScoped := env.Kinds.ClusterScoped(gvk.GroupKind()); {
		case clusterScoped && s.Key.Kind == v1alpha1.KindSchedule:
			problems.Refuse(TargetPath.Child("kind"), "a Schedule reaches only its own namespace, and a %s is in none; use kind: ClusterSchedule", gvk.Kind)
		case clusterScoped && s.Override && s.Key.Namespace != env.OperatorNamespace:
			problems.Refuse(TargetPath.Child("kind"), "an Override reaches a %s only from the operator's namespace; create it in %s", gvk.Kind, env.OperatorNamespace)
		case clusterScoped && spec.NamespaceSelector != nil && len(s.Kinds) == 1:
			problems.Refuse(TargetPath.Child("namespaceSelector"), "a %s is in no namespace; remove this", gvk.Kind)
		case !clusterScoped && s.Key.Kind == v1alpha1.KindClusterSchedule && spec.NamespaceSelector == nil:
			problems.Refuse(TargetPath.Child("namespaceSelector"), "a ClusterSchedule must say in which namespaces; write for example {matchLabels: {env: dev}}, or {} for all")
			return
		}
	}
}

func (s *Source) checkSettings(table kinds.Table, problems *problem.List) {
	var shapes plan.Shape
	for _, gvk := range s.Kinds {
		kind := table.GetOrScalable(gvk.GroupKind())
		shapes |= kind.Shape
		for _, rule := range s.Rules {
			if kind.CheckRule != nil {
				kind.CheckRule(rule, problems)
			}
		}
	}
	report := problems.Warn
	if s.TargetName != "" {
		report = problems.Refuse
	}
	for _, rule := range s.Rules {
		if most := lo.FromPtr(cmp.Or(rule.Set.Replicas, rule.Set.Max, rule.Set.Min)); shapes&plan.Sized == plan.Sleep && (most > 1 || rule.Set.Add != nil) {
			problems.Warn(rule.SetPath(), "a %s only sleeps and wakes, so this sets no count; write replicas: 0 for asleep, or replicas: 1 for awake", s.Kinds[0].Kind)
		}
		for _, name := range shapes.UnsupportedSettings(rule.Set) {
			report(rule.SetPath().Child(name), "a %s has no %s; it takes %s", s.Kinds[0].Kind, name, strings.Join(shapes.SettingNames(), ", "))
		}
	}
}
