package plan

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
)

const (
	// firstAutoLead serves until a raise has been timed.
	firstAutoLead = 5 * time.Minute
	// MaxAutoLead is the most that `lead: auto` comes to.
	MaxAutoLead = time.Hour
)

// LeadFor returns the lead that `lead: auto` takes from the times that recent raises took to be ready.
func LeadFor(startupTimes []metav1.Duration) time.Duration {
	if len(startupTimes) == 0 {
		return firstAutoLead
	}
	longest := min(Longest(startupTimes), MaxAutoLead)
	margin := longest/10 + 5*time.Second
	return min((longest + margin).Round(time.Second), MaxAutoLead)
}

// Longest returns the longest of some start-up times.
func Longest(startupTimes []metav1.Duration) (longest time.Duration) {
	for _, d := range startupTimes {
		longest = max(longest, d.Duration)
	}
	return longest
}

// AutoLeadAfter returns the learnt lead once it has changed at an instant. The edges that have begun by then keep the one before.
func (p *Plan) AutoLeadAfter(lead time.Duration, now time.Time) v1alpha1.AutoLead {
	next := p.AutoLead
	if next.Duration.Duration == lead {
		return next
	}
	next.Duration.Duration = lead
	if before := p.AutoLead.Duration.Duration; before > 0 {
		if !now.Before(next.PreviousThrough.Time) {
			next.Previous.Duration = 0
		}
		if through := now.Add(max(p.Lead, p.rampLead(before))).Truncate(time.Second).Add(time.Second); through.After(next.PreviousThrough.Time) {
			next.PreviousThrough.Time = through
		}
		next.Previous.Duration = max(next.Previous.Duration, before)
	}
	return next
}

// autoLeadAt returns the learnt lead of an edge, or 0.
func (p *Plan) autoLeadAt(edge time.Time) time.Duration {
	switch {
	case !p.Auto:
		return 0
	case edge.Before(p.AutoLead.PreviousThrough.Time):
		return p.AutoLead.Previous.Duration
	case p.AutoLead.Duration.Duration == 0:
		return firstAutoLead
	}
	return p.AutoLead.Duration.Duration
}

// rampLead is when a rise begins under a learnt lead. The last step of a ramp needs all of that lead, so the others come before it.
func (p *Plan) rampLead(auto time.Duration) time.Duration {
	if p.Ramp {
		return min(2*auto, MaxAutoLead)
	}
	return auto
}

// stepLead is how long before an edge the k-th of n steps of a rise is taken, counting from 0.
func (p *Plan) stepLead(edge time.Time, k, n int) time.Duration {
	auto := p.autoLeadAt(edge)
	switch {
	case auto == 0:
		return fraction(p.Lead, n-k, n)
	case n == 1:
		return max(p.Lead, auto)
	}
	return auto + fraction(max(p.Lead, p.rampLead(auto))-auto, n-1-k, n-1)
}

// LongestLead is the earliest that any change comes before its edge.
func (p *Plan) LongestLead() time.Duration {
	if !p.Auto {
		return p.Lead
	}
	return max(p.Lead, p.rampLead(max(p.autoLeadAt(p.AutoLead.PreviousThrough.Time), p.AutoLead.Previous.Duration)))
}

// Unshifted returns the plan as it would be without lead and linger.
func (p *Plan) Unshifted() *Plan {
	u := *p
	u.Lead, u.Auto, u.Linger = 0, false, 0
	return &u
}

// Shifted reports whether the plan has a lead or a linger.
func (p *Plan) Shifted() bool { return p.Lead > 0 || p.Auto || p.Linger > 0 }

// WindowStart returns when a count that the plan gives at an instant is due without the lead.
func (p *Plan) WindowStart(at time.Time, count int32) time.Time {
	if lead := p.LongestLead(); lead > 0 {
		for _, step := range p.Unshifted().Steps(at, at.Add(lead+time.Second)) {
			if step.Min >= count {
				return step.At
			}
		}
	}
	return at
}

// HidesEveryDip reports whether only the lead and the linger keep the values the same over a range of time.
func (p *Plan) HidesEveryDip(from, until time.Time) bool {
	return len(Changes(p.Steps(from, until))) == 1 && len(Changes(p.Unshifted().Steps(from, until))) > 1
}
