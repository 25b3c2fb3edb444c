package sizing

import (
	"fmt"
	"time"
)

// managedRatio is the most that Google's managed autoscaler lets max be, as a multiple of min.
const managedRatio = 10

// Limits are the bounds of Google's managed autoscaler, in processing units.
type Limits struct{ Min, Max int32 }

// DecideLimits returns the limits that Google's managed autoscaler should have, given its present ones and the
// instance's size. Google paces its own shrinking, so of scaleDown only `when` applies.
func (p *Policy) DecideLimits(present Limits, size int32, now time.Time) (Limits, Decision) {
	limits := Limits{Min: max(p.Min, node), Max: max(p.Max, node)}
	d := Decision{Size: size, Reason: Managed}
	d.Message = "Google's managed autoscaler sizes the instance within the bounds"
	if limits != (Limits{p.Min, p.Max}) {
		d.Message += ", raised to its least of 1000 processing units"
	}
	if most := managedRatio * int64(limits.Min); int64(limits.Max) > most {
		limits.Max = int32(most)
		d.Message += fmt.Sprintf("; max is held to %d, since it allows at most %d times min", most, managedRatio)
	}
	d.Wanted = min(max(size, limits.Min), limits.Max)

	notLowered := Limits{max(limits.Min, present.Min), max(limits.Max, present.Max)}
	if notLowered != limits {
		if reason, message, until := p.shrinkBlocked(now); reason != "" {
			limits, d.Reason, d.Message, d.Until = notLowered, reason, message, until
		}
	}
	return limits, d
}
