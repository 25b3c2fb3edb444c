package render

import (
	"fmt"
	"io"
	"math"
	"strings"

	"k8s.io/utils/ptr"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

// usage is capacity over time: a workload's count or an autoscaler's floor, as planned and as it would be without a plan.
type usage struct {
	unit              string // empty if there is none to count
	planned, original float64
	// saved are the hours of each resource that are not requested, or nil if that is unknown.
	saved *savings.Resources
}

const replicaHours = "replica-hours"

func usageOf(t *timeline.Target, line timeline.Timeline) usage {
	if t.Missing || !t.Plan.Shape.Has(plan.Count|plan.Bounds) {
		return usage{}
	}
	u := usage{unit: replicaHours, saved: t.Savings(line)}
	if t.Type.Unit != "" {
		u.unit = t.Type.Unit + "-hours"
	}
	u.planned, u.original = t.Hours(line)
	return u
}

// totalUsage sums the replica-hours, and the savings that are known.
func totalUsage(all []usage) (total usage) {
	for _, u := range all {
		if u.unit == replicaHours {
			total = usage{replicaHours, total.planned + u.planned, total.original + u.original, total.saved}
		}
		if u.saved != nil {
			total.saved = new(ptr.Deref(total.saved, savings.Resources{}).Plus(*u.saved))
		}
	}
	return total
}

// String is such as "120 replica-hours against 336: 216 saved (-64%)".
func (u usage) String() string {
	if u.unit == "" {
		return ""
	}
	text := amount(u.planned) + " " + u.unit
	if u.planned == u.original {
		return text + ", as with the original"
	}
	text += " against the original " + amount(u.original) + ": " + amount(math.Abs(u.planned-u.original))
	if u.planned < u.original {
		text += " saved"
	} else {
		text += " added"
	}
	if u.original > 0 {
		text += " (" + u.change() + ")"
	}
	return text
}

func (u usage) change() string {
	if u.original == 0 || u.planned == u.original {
		return ""
	}
	return english.Sprintf("%+.0f%%", 100*(u.planned-u.original)/u.original)
}

// requests is such as "frees 60 core-hours, 120 GiB-hours, worth 2.41"; "" if they are unknown or unchanged.
func (u usage) requests(prices savings.Prices) string {
	if u.saved == nil || *u.saved == (savings.Resources{}) {
		return ""
	}
	hours, verb := *u.saved, "frees"
	if hours.CPU <= 0 && hours.Memory <= 0 && hours.GPU <= 0 {
		hours, verb = hours.Times(-1), "adds"
	}
	parts := []string{amount(hours.CPU) + " core-hours", amount(hours.Memory) + " GiB-hours"}
	if hours.GPU != 0 {
		parts = append(parts, amount(hours.GPU)+" GPU-hours")
	}
	return english.Sprintf("%s %s, worth %.2f", verb, strings.Join(parts, ", "), rounded(prices.Of(hours)))
}

// writeTotal ends a table. Of a single target it has been told already.
func (p Plan) writeTotal(w io.Writer, total usage) {
	requests := total.requests(p.Prices)
	if len(p.Targets) > 1 && total.unit != "" {
		row(w, "In all: "+total.String())
	}
	if len(p.Targets) > 1 && requests != "" {
		row(w, "Requests: "+requests)
	}
	if requests != "" {
		fmt.Fprintf(w, "Requests become money only when nodes go or come with them. Prices: %s.\n", &p.Prices)
	}
}

// savingsJSON is as "plan -o json" and the page have it.
type savingsJSON struct {
	CPUHours       float64 `json:"cpuHours"`
	MemoryGiBHours float64 `json:"memoryGiBHours"`
	GPUHours       float64 `json:"gpuHours"`
	Money          float64 `json:"money"`
}

func (u usage) savingsJSON(prices savings.Prices) *savingsJSON {
	if u.saved == nil {
		return nil
	}
	return &savingsJSON{rounded(u.saved.CPU), rounded(u.saved.Memory), rounded(u.saved.GPU), rounded(prices.Of(*u.saved))}
}

// rounded drops the noise of a long sum, and the sign of a zero.
func rounded(n float64) float64 {
	if n = math.Round(n*1e6) / 1e6; n == 0 {
		return 0
	}
	return n
}

func amount(n float64) string {
	if n < 0 {
		return "-" + amount(-n)
	}
	n = math.Abs(n) // a zero may have a sign
	if n > 0 && n < 0.1 {
		return english.Sprintf("%.3f", n)
	}
	if n < 10 && n != math.Trunc(n) {
		return english.Sprintf("%.1f", n)
	}
	return english.Sprintf("%.0f", n)
}
