package kinds

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// downscalerOriginal reads the annotation in which both kube-downscalers keep what they replaced.
func downscalerOriginal(raw object.Raw) (int32, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(raw.GetAnnotations()["downscaler/original-replicas"]), 10, 32)
	return int32(n), err == nil
}

// downtimeCount is the count at which a downscaler puts the object to sleep, as far as the object says.
func downtimeCount(raw object.Raw, original int32) int32 {
	annotations := raw.GetAnnotations()
	text := cmp.Or(annotations["downscaler/downtime-replicas"], annotations["downscaler/downscale-replicas"])
	n, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(strings.TrimSpace(text))), int(original), true) // 0 is the default too
	return int32(n)
}

// readDownscaler notes the original that a downscaler left on an object.
func readDownscaler(o *object.Object, raw object.Raw) {
	n, ok := downscalerOriginal(raw)
	if !ok || len(o.Fields) == 0 {
		return
	}
	switch first := o.Fields[0]; {
	case o.Fields.Has(pausedReplicas):
		if o.Fields.Get(pausedReplicas).Value == "" {
			return
		}
		pausedAt, _ := strconv.ParseInt(raw.GetAnnotations()[pausedReplicas], 10, 32)
		o.Downscaler = &object.DownscalerState{Field: pausedReplicas, Count: int32(pausedAt), Asleep: int32(pausedAt) == downtimeCount(raw, n)}
		if n >= 0 {
			o.Downscaler.Original = strconv.Quote(strconv.Itoa(int(n)))
		}
	case o.Shape == plan.Jobs && first.Value == "true" && n > 0:
		o.Downscaler = &object.DownscalerState{Field: first.Name, Original: "false", Asleep: true}
	case o.Shape.Has(plan.Count | plan.Bounds):
		lowest := lo.Ternary[int32](o.Kind.OffAtZero, 1, 0)
		if live := o.Fields.Int(first.Name, 1); n > live {
			o.Downscaler = &object.DownscalerState{Field: first.Name, Original: strconv.Itoa(int(n)), Count: live, Asleep: live == max(lowest, downtimeCount(raw, n))}
		}
	}
}
