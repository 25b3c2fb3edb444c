package plan

import (
	"slices"
	"time"

	"tidetable.dev/tidetable/internal/engine/window"
)

const maxRampSteps = 10

// extension is a time before or after an answer's own step in which lead or linger makes it apply too.
type extension struct {
	start, end time.Time
	*Answer
}

// shift applies lead and linger: each instant gets the safest of its own answer and those that are extended over it.
// The steps must cover from-Linger to until+LongestLead.
func (p *Plan) shift(steps []Step, from, until time.Time) []Step {
	pending := p.extensions(steps)
	slices.SortStableFunc(pending, func(a, b extension) int { return a.start.Compare(b.start) })

	shifted := make([]Step, 0, len(steps))
	var active []extension
	safest := memoize(safer)
	for at := from; ; {
		for ; len(pending) > 0 && !pending[0].start.After(at); pending = pending[1:] {
			active = addExtension(active, pending[0])
		}
		active = slices.DeleteFunc(active, func(e extension) bool { return !e.end.After(at) })
		for len(steps) > 1 && !steps[1].At.After(at) {
			steps = steps[1:]
		}

		answer, next := steps[0].Answer, until
		for _, e := range active {
			answer, next = safest(answer, e.Answer), window.Earlier(next, e.end)
		}
		if len(shifted) == 0 || shifted[len(shifted)-1].Answer != answer {
			shifted = append(shifted, Step{at, answer})
		}
		if len(pending) > 0 {
			next = window.Earlier(next, pending[0].start)
		}
		if len(steps) > 1 {
			next = window.Earlier(next, steps[1].At)
		}
		if !next.Before(until) {
			return shifted
		}
		at = next
	}
}

// addExtension keeps one entry for each answer, so that the list stays short however dense the rules are.
func addExtension(active []extension, added extension) []extension {
	i := slices.IndexFunc(active, func(e extension) bool { return e.Answer == added.Answer })
	if i < 0 {
		return append(active, added)
	}
	active[i].end = window.Later(active[i].end, added.end)
	return active
}

// extensions starts each answer earlier by the lead, and ends it later by the linger.
func (p *Plan) extensions(steps []Step) []extension {
	all := make([]extension, 0, 2*len(steps))
	ramp := memoize(p.ramp)
	for i := 1; i < len(steps); i++ {
		edge, before, after := steps[i].At, steps[i-1].Answer, steps[i].Answer
		if p.Lead > 0 || p.Auto {
			rising := ramp(before, after)
			for k, answer := range rising {
				all = append(all, extension{edge.Add(-p.stepLead(edge, k, len(rising))), edge, answer})
			}
		}
		if p.Linger > 0 {
			falling := ramp(after, before)
			for k, answer := range falling {
				linger := fraction(p.Linger, len(falling)-k, len(falling))
				all = append(all, extension{edge, edge.Add(linger), answer})
			}
		}
	}
	return all
}

// fraction is k nths of d. Less than all of it is cut to whole seconds.
func fraction(d time.Duration, k, n int) time.Duration {
	if k == n {
		return d
	}
	return (d * time.Duration(k) / time.Duration(n)).Truncate(time.Second)
}

// memoize calls f once for each pair of answers. That saves work, and lets callers compare the results by pointer.
func memoize[T any](f func(a, b *Answer) T) func(a, b *Answer) T {
	results := map[[2]*Answer]T{}
	return func(a, b *Answer) T {
		result, ok := results[[2]*Answer{a, b}]
		if !ok {
			result = f(a, b)
			results[[2]*Answer{a, b}] = result
		}
		return result
	}
}

// ramp returns even steps up from one answer to another, the last of which is that answer.
func (p *Plan) ramp(from, to *Answer) []*Answer {
	rise := max(int64(to.Min)-int64(from.Min), int64(to.Max)-int64(from.Max))
	if !p.Ramp || rise < 2 {
		return []*Answer{to}
	}
	n := min(rise, maxRampSteps)
	// between is k nths of the way up from a to b, rounded up. It is b if that is no higher than a.
	between := func(a, b int32, k int64) int32 {
		if b <= a {
			return b
		}
		return a + int32(((int64(b)-int64(a))*k+n-1)/n)
	}
	var answers []*Answer
	for k := int64(1); k < n; k++ {
		a := *to
		a.Min, a.Max, a.Held = between(from.Min, to.Min, k), between(from.Max, to.Max, k), true
		for _, field := range []int{minField, maxField} {
			if a.decidedBy[field] == nil { // the original has no rule, so name that of the ramp's other end
				a.decidedBy[field] = from.decidedBy[field]
			}
		}
		answers = append(answers, &a)
	}
	return append(answers, to)
}
