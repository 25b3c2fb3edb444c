package plan

import (
	"slices"
	"time"
)

const maxRampSteps = 10

// piece is an answer that must be at least met for a while.
type piece struct {
	start, end time.Time
	*Answer
}

// shift applies lead and linger: each instant gets the safest of the answers that reach it.
// The steps must cover from-Linger to until+Lead.
func (p *Plan) shift(steps []Step, from, until time.Time) []Step {
	pieces := p.reach(steps)
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.start.Compare(b.start) })

	shifted := make([]Step, 0, len(steps))
	var covering []piece
	merged := map[[2]*Answer]*Answer{}
	safest := func(a, b *Answer) *Answer {
		if merged[[2]*Answer{a, b}] == nil {
			merged[[2]*Answer{a, b}] = safer(a, b)
		}
		return merged[[2]*Answer{a, b}]
	}
	for at := from; ; {
		for ; len(pieces) > 0 && !pieces[0].start.After(at); pieces = pieces[1:] {
			// One entry for each answer keeps the list short, however dense the rules are.
			if i := slices.IndexFunc(covering, func(c piece) bool { return c.Answer == pieces[0].Answer }); i < 0 {
				covering = append(covering, pieces[0])
			} else if pieces[0].end.After(covering[i].end) {
				covering[i].end = pieces[0].end
			}
		}
		covering = slices.DeleteFunc(covering, func(c piece) bool { return !c.end.After(at) })
		for len(steps) > 1 && !steps[1].At.After(at) {
			steps = steps[1:]
		}

		answer, next := steps[0].Answer, until
		for _, c := range covering {
			answer, next = safest(answer, c.Answer), earlier(next, c.end)
		}
		if len(shifted) == 0 || shifted[len(shifted)-1].Answer != answer {
			shifted = append(shifted, Step{at, answer})
		}
		if len(pieces) > 0 {
			next = earlier(next, pieces[0].start)
		}
		if len(steps) > 1 {
			next = earlier(next, steps[1].At)
		}
		if at = next; !at.Before(until) {
			return shifted
		}
	}
}

// reach extends each answer back over the edge that starts it, and on over the edge that ends it.
func (p *Plan) reach(steps []Step) []piece {
	pieces := make([]piece, 0, 2*len(steps))
	ramps := map[[2]*Answer][]*Answer{}
	ramp := func(from, to *Answer) []*Answer {
		if ramps[[2]*Answer{from, to}] == nil {
			ramps[[2]*Answer{from, to}] = p.ramp(from, to)
		}
		return ramps[[2]*Answer{from, to}]
	}
	// part is k nths of d, in whole seconds.
	part := func(d time.Duration, k, n int) time.Duration {
		if k == n {
			return d
		}
		return (d * time.Duration(k) / time.Duration(n)).Truncate(time.Second)
	}
	for i := 1; i < len(steps); i++ {
		edge, before, after := steps[i].At, steps[i-1].Answer, steps[i].Answer
		if p.Lead > 0 {
			rising := ramp(before, after)
			for k, answer := range rising {
				pieces = append(pieces, piece{edge.Add(-part(p.Lead, len(rising)-k, len(rising))), edge, answer})
			}
		}
		if p.Linger > 0 {
			falling := ramp(after, before)
			for k, answer := range falling {
				pieces = append(pieces, piece{edge, edge.Add(part(p.Linger, len(falling)-k, len(falling))), answer})
			}
		}
	}
	return pieces
}

// ramp returns even steps up from one answer to another, the last of which is that answer.
func (p *Plan) ramp(from, to *Answer) []*Answer {
	rise := max(int64(to.Min)-int64(from.Min), int64(to.Max)-int64(from.Max))
	if !p.Ramp || rise < 2 {
		return []*Answer{to}
	}
	n := min(rise, maxRampSteps)
	between := func(a, b int32, k int64) int32 { return a + int32((max(int64(b)-int64(a), 0)*k+n-1)/n) }
	var answers []*Answer
	for k := int64(1); k < n; k++ {
		a := *to
		a.Min, a.Max, a.Held = min(between(from.Min, to.Min, k), to.Min), min(between(from.Max, to.Max, k), to.Max), true
		for _, aspect := range []int{minAspect, maxAspect} {
			if a.by[aspect] == nil { // on the way to the original, the rule that is left behind is the reason
				a.by[aspect] = from.by[aspect]
			}
		}
		answers = append(answers, &a)
	}
	return append(answers, to)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
