package plan

import (
	"slices"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Pause has the plan keep some values in a window, whatever its rules say. Only the ceilings that are written already go on.
func (p *Plan) Pause(id string, w window.Window, values Values, written []*Rule) {
	p.paused, p.written = values, written
	p.unshifted = append(p.unshifted, &Rule{ID: id, Name: id, Window: w, Set: &v1alpha1.Settings{}, rank: pauseRank})
	slices.SortStableFunc(p.unshifted, byRank)
}

// IsPause reports whether the rule stands for a pause.
func (r *Rule) IsPause() bool { return r.rank == pauseRank }

// answerWith is finalAnswer, unless a pause is among the active rules.
func (p *Plan) answerWith(base *Answer, active []*Rule) *Answer {
	pause, paused := lo.Find(active, (*Rule).IsPause)
	if !paused {
		if len(p.written) > 0 { // spares every plan without a pause the copy
			active = lo.Without(active, p.written...)
		}
		return p.finalAnswer(base, active)
	}
	return &Answer{Values: p.apply(&Answer{Values: p.paused}, lo.Intersect(p.written, active)).Values, Because: []*Rule{pause}}
}
