package sizing

import (
	"fmt"
	"math"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Reason says why a size is changing, or why it is not.
type Reason string

// The reasons of a Decision.
const (
	Steady          Reason = "Steady"
	Resizing        Reason = "Resizing"
	AtMax           Reason = "AtMax"
	StorageFloor    Reason = "StorageFloor"
	WaitingInterval Reason = "WaitingForInterval"
	WaitingWindow   Reason = "WaitingForWindow"
	WaitingMetrics  Reason = "WaitingForMetrics"
	MetricsUnknown  Reason = "MetricsUnknown"
	CalendarMissing Reason = "CalendarMissing"
	Managed         Reason = "ManagedAutoscaler"
)

// Healthy reports whether the autoscaler has all that it needs to do its job.
func (r Reason) Healthy() bool { return r != MetricsUnknown && r != CalendarMissing }

// LacksMetrics reports whether a reading might have led to another decision.
func (r Reason) LacksMetrics() bool { return r == WaitingMetrics || r == MetricsUnknown }

// Instance is what is known of an instance that is not being resized.
type Instance struct {
	Size    int32
	Resized time.Time // when it got this size; zero if unknown

	HighPriority, Total, Storage, DiskLoad Reading
}

// Decision is what to do about an instance now.
type Decision struct {
	Wanted  int32 // where the size is headed
	Size    int32 // what to ask for now; the present size if nothing
	Reason  Reason
	Message string
	Until   time.Time // when a wait ends, if that is known
}

// Decide returns the size that an instance should have at an instant. Growth is immediate; only shrinking waits.
func (p *Policy) Decide(in Instance, now time.Time) Decision {
	need, known := p.cpuNeed(in)
	if !known {
		need = max(need, in.Size) // unknown CPU never shrinks an instance
	}
	wanted := min(max(need, p.Min), p.Max)

	d := Decision{Wanted: wanted, Size: in.Size}
	switch {
	case wanted > in.Size:
		d.Size, d.Reason = wanted, Resizing
	case wanted < in.Size:
		return p.shrink(in, wanted, now)
	case !known:
		d.Reason, d.Message = explainUnknown("CPU", in, now)
	case need > p.Max:
		d.Reason, d.Message = AtMax, "CPU is above its target, and the instance is at max"
	case p.missingCalendar != "":
		d.Reason, d.Message, d.Until = p.shrinkBlocked(now)
	default:
		d.Reason, d.Message = Steady, "the instance has the wanted size"
	}
	return d
}

// cpuNeed returns the size that meets every target whose CPU is known, and whether all are.
func (p *Policy) cpuNeed(in Instance) (need int32, known bool) {
	known = true
	for _, cpu := range []struct {
		Reading
		target int32
	}{{in.HighPriority, p.HighPriority}, {in.Total, p.Total}} {
		switch {
		case cpu.target == 0:
		case cpu.Known:
			need = max(need, sizeFor(cpu.Reading, in.Size, cpu.target))
		default:
			known = false
		}
	}
	return need, known
}

// sizeFor returns the smallest legal size at which a utilization is within a target.
func sizeFor(used Reading, size, target int32) int32 {
	const tolerance = 1e-6 // so that a rounding error does not add a node
	units := math.Ceil(used.Fraction*100*float64(size)/float64(target) - tolerance)
	return v1alpha1.LegalProcessingUnits(int32(min(units, math.MaxInt32)))
}

func (p *Policy) shrink(in Instance, wanted int32, now time.Time) Decision {
	floor, why := in.floor()
	wanted = max(wanted, floor)
	d := Decision{Wanted: wanted, Size: in.Size}
	if wanted == in.Size {
		d.Reason, d.Message = StorageFloor, why
		return d
	}
	d.Reason, d.Message, d.Until = p.shrinkBlocked(now)
	if d.Reason != "" {
		return d
	}
	switch due := in.Resized.Add(p.interval); {
	case now.Before(due):
		d.Reason, d.Message, d.Until = WaitingInterval, "scaleDown.interval allows shrinking from "+formatTime(due), due
	case in.unknownFloor() != "":
		d.Reason, d.Message = explainUnknown(in.unknownFloor(), in, now)
	default:
		d.Size, d.Reason = max(wanted, p.smallestAfterStep(in.Size)), Resizing
	}
	return d
}

// smallestAfterStep returns the smallest size within one step, or else the next legal size down.
func (p *Policy) smallestAfterStep(size int32) int32 {
	return v1alpha1.LegalProcessingUnits(min(size-p.step, sizeBelow(size)))
}

// sizeBelow returns the next legal size down, or 0.
func sizeBelow(size int32) int32 {
	if size > node {
		return size - node
	}
	return size - v1alpha1.MinProcessingUnits
}

// shrinkBlocked says why scaleDown.when forbids shrinking; the reason is empty if it does not.
func (p *Policy) shrinkBlocked(now time.Time) (reason Reason, message string, until time.Time) {
	if p.missingCalendar != "" {
		return CalendarMissing, fmt.Sprintf("the instance does not shrink while Calendar %q, which scaleDown.when names, is missing or invalid", p.missingCalendar), until
	}
	if p.shrinkWindow == nil || window.Active(p.shrinkWindow, now) {
		return "", "", until
	}
	until, _ = window.Next(p.shrinkWindow, now)
	if until.IsZero() {
		return WaitingWindow, "scaleDown.when does not allow shrinking, and no opening is in sight", until
	}
	return WaitingWindow, "scaleDown.when allows shrinking from " + formatTime(until), until
}

// explainUnknown distinguishes the usual gap in the metrics after a resize from an outage.
func explainUnknown(metric string, in Instance, now time.Time) (Reason, string) {
	if now.Before(in.Resized.Add(staleAfterResize + maxAge)) {
		return WaitingMetrics, fmt.Sprintf("waiting for %s to be measured at the new size", metric)
	}
	return MetricsUnknown, fmt.Sprintf("Cloud Monitoring has no recent and complete %s data, so min is enforced but the instance does not shrink", metric)
}

func formatTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }
