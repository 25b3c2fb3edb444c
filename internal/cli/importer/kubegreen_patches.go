package importer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
)

type sleepPatch struct {
	Target metav1.GroupKind `json:"target"`
	Patch  string           `json:"patch"`
}

// suspendedKinds returns the kinds that a SleepInfo puts to sleep as Tidetable would.
// kube-green runs only the last patch for a kind, in place of its own.
func (c *conversion) suspendedKinds(at fieldRef, spec *sleepInfoSpec) []*object.Kind {
	suspended := lo.Compact([]*object.Kind{
		lo.Ternary(lo.FromPtrOr(spec.SuspendDeployments, true), kinds.Builtin.Named("Deployment"), nil),
		lo.Ternary(lo.FromPtrOr(spec.SuspendStatefulSets, true), kinds.Builtin.Named("StatefulSet"), nil),
		lo.Ternary(spec.SuspendCronJobs, kinds.Builtin.Named("CronJob"), nil),
	})
	for i, p := range spec.Patches {
		at, kind := at.child("patches").index(i), kinds.Builtin.Get(schema.GroupKind(p.Target))
		suspended = lo.Without(suspended, kind)
		switch {
		case kind == nil || kind.ClusterScoped:
			c.warn(at, "not imported: Tidetable runs no custom patches; give the kind a Schedule of its own, and a TargetKind unless it has /scale")
		case slices.ContainsFunc(sleepWrites(kind), func(w patchWrites) bool { return maps.Equal(w, p.writes()) }):
			suspended = append(suspended, kind)
		default:
			c.warn(at, "not imported, so no %s sleeps: the patch is not what Tidetable writes for sleep, which `tidetable kinds` shows; "+
				"if that will do, give the kind a Schedule", kind.Kind)
		}
	}
	return suspended
}

// patchWrites are JSON values by their paths.
type patchWrites map[string]string

// writes is nil for a patch that does more than set fields.
func (p sleepPatch) writes() patchWrites {
	var operations []struct {
		Op    string          `json:"op"`
		Path  string          `json:"path"`
		Value json.RawMessage `json:"value"`
	}
	if yaml.Unmarshal([]byte(p.Patch), &operations) != nil {
		return nil
	}
	writes := patchWrites{}
	for _, o := range operations {
		pointer, ok := strings.CutPrefix(o.Path, "/")
		if !ok || o.Op != "add" && o.Op != "replace" {
			return nil
		}
		keys := lo.Map(strings.Split(pointer, "/"), func(key string, _ int) string { return pointerEscapes.Replace(key) })
		writes[object.PathOf(keys...).String()] = string(o.Value)
	}
	return writes
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// sleepWrites returns each way in which a kind is put to sleep.
func sleepWrites(kind *object.Kind) []patchWrites {
	path := func(field string) string { return lo.Must(object.ParsePath(field)).String() }
	each := func(switches ...*v1alpha1.Switch) []patchWrites {
		return lo.Map(lo.Compact(switches), func(s *v1alpha1.Switch, _ int) patchWrites { return patchWrites{path(s.Field): string(s.Value.Raw)} })
	}
	switch spec := kind.Spec; {
	case spec.Sleep != nil:
		return each(&spec.Sleep.Switch, spec.Sleep.Instead)
	case spec.Count != nil:
		return []patchWrites{{path(spec.Count.Field): "0"}}
	case spec.Bounds != nil && !spec.Bounds.ZeroMaxIsUnlimited && !kind.OffAtZero:
		return []patchWrites{{path(spec.Bounds.Min): "0", path(spec.Bounds.Max): "0"}}
	}
	return each(kind.Spec.SuspendJobs)
}
