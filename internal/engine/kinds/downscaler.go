package kinds

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"tidetable.dev/tidetable/internal/engine/object"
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

// readDownscalerCount is for a kind whose first field a downscaler lowers, but never below lowest.
func readDownscalerCount(o *object.Object, raw object.Raw, lowest int32) {
	name := o.Fields[0].Name
	live := o.Fields.Int(name, 1)
	if n, ok := downscalerOriginal(raw); ok && n > live {
		o.Downscaler = &object.DownscalerState{Field: name, Original: strconv.Itoa(int(n)), Count: live, Asleep: live == max(lowest, downtimeCount(raw, n))}
	}
}
