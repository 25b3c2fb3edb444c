package timeline

import (
	"iter"
	"slices"
	"time"

	"tidetable.dev/tidetable/internal/engine/plan"
)

// State is a target's values and the rules that decide them. Least and Most differ where a missing original matters.
type State struct {
	Least, Most plan.Values
	Because     []*plan.Rule
}

// Step is a state that holds from an instant until the next step.
type Step struct {
	At    time.Time
	State int // in Timeline.States
}

// Timeline is a target's plan between two instants. A year has many steps but few states, so each is described once.
type Timeline struct {
	States []State
	// Steps start with one at the first instant; then there is one for each change of values or of reasons.
	Steps []Step
	Until time.Time
}

// Timeline evaluates the plan.
func (t *Target) Timeline(from, until time.Time) Timeline {
	least := t.Plan.Steps(from, until)
	most := least
	if t.Missing {
		most = t.highest.Steps(from, until)
	}
	line := Timeline{Steps: make([]Step, 0, len(least)), Until: until}
	var pairs [][2]*plan.Answer
	index := map[[2]*plan.Answer]int{}
	for at := least[0].At; ; {
		pair := [2]*plan.Answer{least[0].Answer, most[0].Answer}
		const few = 8 // a short search beats a hash
		state := slices.Index(pairs[:min(few, len(pairs))], pair)
		if state < 0 {
			var seen bool
			if state, seen = index[pair]; !seen {
				state = len(pairs)
				index[pair], pairs = state, append(pairs, pair)
				line.States = append(line.States, t.state(pair[0], pair[1]))
			}
		}
		line.Steps = append(line.Steps, Step{at, state})

		switch {
		case len(least) == 1 && len(most) == 1:
			return line
		case len(most) == 1 || len(least) > 1 && least[1].At.Before(most[1].At):
			least, at = least[1:], least[1].At
		case len(least) == 1 || most[1].At.Before(least[1].At):
			most, at = most[1:], most[1].At
		default:
			least, most, at = least[1:], most[1:], least[1].At
		}
	}
}

func (t *Target) state(least, most *plan.Answer) State {
	s := State{Least: least.Values, Most: most.Values, Because: least.Because}
	if least != most {
		s.Because = slices.DeleteFunc(t.Plan.Rules(), func(r *plan.Rule) bool {
			return !slices.Contains(least.Because, r) && !slices.Contains(most.Because, r)
		})
	}
	return s
}

// At returns the state at one instant.
func (t *Target) At(at time.Time) State { return t.Timeline(at, at.Add(time.Nanosecond)).States[0] }

// Unshifted returns the target as it would be without lead and linger.
func (t *Target) Unshifted() *Target {
	u := *t
	if u.Plan = t.Plan.Unshifted(); t.Missing {
		u.highest = t.highest.Unshifted()
	}
	return &u
}

// Spans yields each step with the instant at which it ends.
func (line Timeline) Spans() iter.Seq2[Step, time.Time] {
	return func(yield func(Step, time.Time) bool) {
		for i, step := range line.Steps {
			end := line.Until
			if i+1 < len(line.Steps) {
				end = line.Steps[i+1].At
			}
			if !yield(step, end) {
				return
			}
		}
	}
}

// Changes yields the first step, and each whose state has another text than the one before.
func (line Timeline) Changes(texts []string) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for i, step := range line.Steps {
			if (i == 0 || texts[step.State] != texts[line.Steps[i-1].State]) && !yield(step) {
				return
			}
		}
	}
}

// Reasons returns the IDs of the deciding rules, or "original".
func (s State) Reasons() []string {
	if len(s.Because) == 0 {
		return []string{"original"}
	}
	return (&plan.Answer{Because: s.Because}).RuleIDs()
}
