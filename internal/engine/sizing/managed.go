package sizing

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/internal/engine/problem"
)

const (
	// managedRatio is the most that Google's managed autoscaler lets max be, as a multiple of min.
	managedRatio = 10
	// headroom is the multiple of its size that an instance may grow to before its limits have to move.
	headroom = 2
)

// Limits are the bounds of Google's managed autoscaler, in processing units.
type Limits struct{ Min, Max int32 }

func (l Limits) String() string { return fmt.Sprintf("%d-%d", l.Min, l.Max) }

// WithMin returns the limits with another min, and as much of max as that allows.
func (l Limits) WithMin(least int32) Limits {
	return Limits{least, int32(min(int64(l.Max), managedRatio*int64(least)))}
}

// atLeast raises each limit to another's, and then min as far as max requires.
func (l Limits) atLeast(other Limits) Limits {
	most := wholeNodes(max(l.Max, other.Max))
	return Limits{max(wholeNodes(max(l.Min, other.Min)), leastMin(most)), most}
}

// leastMin returns the smallest min that Google accepts beside a max.
func leastMin(most int32) int32 { return wholeNodes(most / managedRatio) }

func wholeNodes(units int32) int32 { return (units + node - 1) / node * node }

// limitsAround returns the limits for an instance of a size. Bounds that are too wide for Google are covered by limits
// that follow the size: all of max can be reached, and an idle instance still comes down to min.
func (p *Policy) limitsAround(size int32) Limits {
	bounds := Limits{wholeNodes(p.Min), wholeNodes(p.Max)}
	reach := int32(min(headroom*int64(size), int64(bounds.Max)))
	return bounds.WithMin(max(bounds.Min, leastMin(reach)))
}

// DecideLimits returns the limits that Google's managed autoscaler should have, given its present ones.
// Google paces its own shrinking, so of scaleDown only `when` applies.
func (p *Policy) DecideLimits(present Limits, in Instance, now time.Time) (Limits, Decision) {
	limits := p.limitsAround(in.Size)
	d := Decision{Size: in.Size, Reason: Managed, Message: "Google's managed autoscaler sizes the instance within the bounds"}
	if p.Min < node {
		d.Message += ", raised to its least of 1000 processing units"
	}
	if limits.Max < p.Max || limits.Min > wholeNodes(p.Min) {
		d.Message += fmt.Sprintf("; it allows a max of at most %d times min, so its limits follow the size and are now %s", managedRatio, limits)
	}

	// Google keeps room for the data, but only below max. It does not look at disk load, so min has to.
	floor, why := in.floor()
	if held := limits.atLeast(Limits{min(in.floorFor(in.DiskLoad), present.Min), min(floor, present.Max)}); held != limits {
		limits, d.Reason, d.Message = held, StorageFloor, why
	}
	d.Wanted = min(max(in.Size, limits.Min), limits.Max)

	notLowered := limits.atLeast(present)
	if notLowered == limits {
		return limits, d
	}
	if reason, message, until := p.shrinkBlocked(now); reason != "" {
		limits, d.Reason, d.Message, d.Until = notLowered, reason, message, until
	} else if metric := in.unknownFloor(); metric != "" {
		limits = notLowered
		d.Reason, d.Message = explainUnknown(metric, in, now)
	}
	return limits, d
}

// CheckReplicas warns of the bounds that read-only replicas can pass, since they have limits of their own.
func (p *Policy) CheckReplicas(location string, own Limits, problems *problem.List) {
	warn := func(bound string) {
		problems.Warn(field.NewPath("spec", "processingUnits", bound),
			"does not hold for the read-only replicas in %s, which have their own limits of %s processing units; change or remove those", location, own)
	}
	if own.Min < p.Min {
		warn("min")
	}
	if own.Max > wholeNodes(p.Max) {
		warn("max")
	}
}
