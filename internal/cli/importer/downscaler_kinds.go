package importer

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

// downscaleAction is what a downscaler does to an object during its downtime.
type downscaleAction int

const (
	lowerReplicas downscaleAction = iota
	lowerMin
	pauseAtCount
	switchOff   // whatever the count
	writeBudget // with the count as its value
)

// downscalerKind is how a downscaler treats one kind.
type downscalerKind struct {
	*object.Kind
	action downscaleAction
	// byDefault is true if --include-resources need not name the kind. goOnly is true if py-kube-downscaler lacks it.
	byDefault, goOnly bool
	// subsets are other names in --include-resources, which go by an object's annotations. Together they cover the kind.
	subsets map[string]func(annotations map[string]string) bool
	// difference says what Tidetable does differently.
	difference string
	// nodeSelectorKeys are those by which the downscalers put the kind to sleep. Tidetable does not write them.
	nodeSelectorKeys []string
	// inheritsFrom are the kinds of controller that copy their own annotations to it and keep its values, as KEDA does for its HPA.
	inheritsFrom []string
	// pythonSkips, if set, tells an owner whose objects py-kube-downscaler leaves alone. GoKubeDownscaler skips those of any controller.
	pythonSkips func(metav1.OwnerReference) bool
	// An autoscaler and its workload are one target, so priorities decide between their rules: a workload at zero
	// switches its HPA off, and a paused ScaledObject its cron triggers.
	// priority is added to every rule, and namedPriority to the downtime of an object that has its own Schedule.
	priority, namedPriority int32
	// replacement, if set, returns what to schedule in place of an object that the import drops.
	replacement func(*manifest.Document) (v1alpha1.Target, bool)
}

var downscalerKinds = []*downscalerKind{
	{Kind: kinds.Builtin.Named("CronJob"), action: switchOff},
	{Kind: kinds.Builtin.Named("Deployment"), byDefault: true, pythonSkips: func(owner metav1.OwnerReference) bool { return owner.Kind == "Stack" }},
	{Kind: kinds.Builtin.Named("HorizontalPodAutoscaler"), action: lowerMin, inheritsFrom: []string{"ScaledObject", "Stack"}, priority: selectorPriority - 1},
	{Kind: kinds.Builtin.Named("Rollout")},
	{Kind: kinds.Builtin.Named("ScaledObject"), action: pauseAtCount, namedPriority: 1, replacement: workloadIfDropped},
	{Kind: kinds.Builtin.Named("StatefulSet")},
	{Kind: kinds.Builtin.Named("Stack")},
	{
		Kind: kinds.Builtin.Named("AutoscalingRunnerSet"), action: lowerMin,
		difference: "a downscaler only lowers minRunners, so jobs still start runners; so does the import. For sleep, write replicas: 0",
	},
	{
		Kind: kinds.Builtin.Named("DaemonSet"), action: switchOff, nodeSelectorKeys: []string{"downscaler/match-none", "kube-downscaler-non-existent"},
		difference: "Tidetable cannot wake a DaemonSet that a downscaler put to sleep; switch while it is awake, " +
			"or take downscaler/match-none or kube-downscaler-non-existent out of its nodeSelector",
	},
	{
		Kind: kinds.Builtin.Named("Job"), action: switchOff, pythonSkips: func(metav1.OwnerReference) bool { return true },
		difference: "a Job is suspended only once it exists, and not if a CronJob or another controller owns it; " +
			"delete any policy by which py-kube-downscaler's --admission-controller refuses new Jobs",
	},
	{
		Kind: kinds.Builtin.Named("PodDisruptionBudget"), action: writeBudget,
		difference: "asleep, a PodDisruptionBudget allows every eviction, with minAvailable: 0 or maxUnavailable: 100%; " +
			"a downscaler wrote its count there, and maxUnavailable: 0 allowed none",
	},
	{Kind: kinds.Builtin.Named("Prometheus"), goOnly: true},
	{Kind: kinds.Builtin.Named("postgresql"), goOnly: true},
	{Kind: kinds.Builtin.Named("KafkaBridge"), goOnly: true},
	{Kind: kinds.Builtin.Named("KafkaConnect"), goOnly: true},
	{Kind: kinds.Builtin.Named("KafkaMirrorMaker2"), goOnly: true},
	{
		Kind: kinds.Builtin.Named("Service"), action: switchOff, goOnly: true,
		subsets: map[string]func(map[string]string) bool{
			"awsnlbservices": isNLB,
			"awselbservices": func(annotations map[string]string) bool { return !isNLB(annotations) },
		},
	},
	{
		Kind: kinds.Builtin.Named("Ingress"), action: switchOff, goOnly: true,
		difference: "an Ingress sleeps with the class tidetable-asleep, and also if it has no ingressClassName; GoKubeDownscaler left that one alone",
	},
	{Kind: kinds.Builtin.Named("Gateway"), action: switchOff, goOnly: true},
}

func isNLB(annotations map[string]string) bool {
	return strings.EqualFold(annotations["service.beta.kubernetes.io/aws-load-balancer-type"], "nlb")
}

func findDownscalerKind(gk schema.GroupKind) *downscalerKind {
	return lo.FindOrElse(downscalerKinds, nil, func(kind *downscalerKind) bool { return kind.GroupKind() == gk })
}

// includeName returns the name in --include-resources of a kind or a subset, given in any case, singular or plural.
func includeName(name string) (_ string, ok bool) {
	name = strings.ToLower(name)
	for _, kind := range downscalerKinds {
		switch {
		case name == kind.Resource || strings.EqualFold(name, kind.Kind.Kind):
			return kind.Resource, true
		case kind.subsets[name] != nil:
			return name, true
		}
	}
	return "", false
}

// handlesAll reports whether the user's downscaler puts every object of a kind to sleep.
func (o *Options) handlesAll(kind *downscalerKind) bool {
	if len(o.included) == 0 {
		return kind.byDefault
	}
	return slices.Contains(o.included, kind.Resource) || kind.subsets != nil && lo.Every(o.included, lo.Keys(kind.subsets))
}

func (o *Options) handlesSome(kind *downscalerKind) bool {
	return o.handlesAll(kind) || lo.Some(o.included, lo.Keys(kind.subsets))
}

func (o *Options) handles(kind *downscalerKind, annotations map[string]string) bool {
	return o.handlesAll(kind) || slices.ContainsFunc(o.included, func(name string) bool {
		return kind.subsets[name] != nil && kind.subsets[name](annotations)
	})
}

// Needs reports whether an import from a cluster must be able to read one of the Kinds.
// Few people may read all that a downscaler can handle, and few downscalers handle it all.
func (o *Options) Needs(gvk schema.GroupVersionKind) bool {
	kind := findDownscalerKind(gvk.GroupKind())
	if slices.Contains(embeddingKinds, gvk) {
		return false
	}
	return kind == nil || onByDefault(kind.Kind) || o.handlesSome(kind)
}
