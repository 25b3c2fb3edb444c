package target

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/internal/engine/plan"
)

// Saved is an original that a kube-downscaler left on an object. It may be from a sleep that ended long ago.
type Saved struct {
	Field, Original string
	// Count is where the object stands now, and InForce is true if its own annotations say that it sleeps there.
	Count   int32
	InForce bool
}

// savedCount is where both kube-downscalers keep what they replaced.
func savedCount(raw Raw) (int32, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(raw.GetAnnotations()["downscaler/original-replicas"]), 10, 32)
	return int32(n), err == nil
}

// downtimeCount is the count at which a downscaler puts the object to sleep, as far as the object says.
func downtimeCount(raw Raw, saved int32) int32 {
	annotations := raw.GetAnnotations()
	text := cmp.Or(annotations["downscaler/downtime-replicas"], annotations["downscaler/downscale-replicas"])
	n, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(strings.TrimSpace(text))), int(saved), true) // 0 is the default too
	return int32(n)
}

// readSavedCount is for a kind whose first field a downscaler lowers, but never below the lowest.
func (o *Object) readSavedCount(raw Raw, lowest int32) {
	name := o.Fields[0].Name
	live := o.Fields.number(name, 1)
	if n, ok := savedCount(raw); ok && n > live {
		o.Saved = &Saved{Field: name, Original: strconv.Itoa(int(n)), Count: live, InForce: live == max(lowest, downtimeCount(raw, n))}
	}
}

// FirstOriginal is the original of a field at first sight: its value, or what a downscaler saved if its sleep is in force.
// A downscaler's count may also come from its flags or from the Namespace, and an import turns that into a rule.
func (t Target) FirstOriginal(o *Object, live Field) string {
	saved := o.Saved
	if saved == nil || saved.Field != live.Name || live.Writer == Tidetable {
		return live.Value
	}
	lowersToCount := func(rule *plan.Rule) bool {
		lowered := []*int32{rule.Set.Replicas, rule.Set.Max}
		if o.Kind.Shape == plan.Bounds {
			lowered = []*int32{rule.Set.Replicas, rule.Set.Min}
		}
		return slices.ContainsFunc(lowered, func(n *int32) bool { return n != nil && *n == saved.Count })
	}
	if saved.InForce || t.anyRule(lowersToCount) {
		return saved.Original
	}
	return live.Value
}
