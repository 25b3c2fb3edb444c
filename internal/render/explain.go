package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/duration"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/engine/window"
)

// explanation is one target at one instant.
type explanation struct {
	Plan
	target           *timeline.Target
	state, unshifted timeline.State
	past             bool
}

// PastIsInferred is what a preview of a cluster's past must say of itself.
const PastIsInferred = "the past is worked out from today's Schedules, and the Overrides and the pause that are still kept; " +
	"it cannot know of what was edited or deleted since, but the operator's log has each write"

// Explain writes why a target has its values at an instant: who won, who lost, and what is next.
// With past, the instant lies before a cluster was read.
func Explain(w *bufio.Writer, t *timeline.Target, at time.Time, zone *time.Location, past bool) error {
	row(w, title(t)+" at "+at.In(zone).Format(dateTimeLayout)+", "+zone.String())
	row(w)
	if t.Plan == nil {
		row(w, "It is left alone: "+t.Blocked+".")
	} else {
		e := explanation{Plan: Plan{From: at, Zone: zone}, target: t, state: t.At(at), unshifted: t.Unshifted().At(at), past: past}
		e.answer(w)
		if len(t.Plan.Rules()) > 0 {
			row(w)
			e.rules(w)
			row(w)
			e.next(w)
		}
	}
	return w.Flush()
}

func (e explanation) answer(w io.Writer) {
	t, table := e.target, newTable(w)
	row(table, "Values:", describe(t.Plan.Shape, e.state))
	if len(t.Sources) == 0 && t.FrozenBy == nil {
		row(table, "Because:", "no Schedule or Override selects it")
	} else {
		row(table, "Because:", because(e.state))
	}
	if e.past {
		row(table, "Unsure:", PastIsInferred)
	}
	if slices.ContainsFunc(e.state.Because, (*plan.Rule).IsPause) {
		row(table, "Paused:", t.Pause.Describe(e.Zone))
	}
	for _, s := range t.Sources {
		if s.Author != "" && window.Active(s.Rules[0].Window, e.From) {
			row(table, "Author:", s.Author+" made "+s.ID)
		}
		for _, use := range s.Calendars {
			for _, text := range e.calendarEntries(s, use) {
				row(table, "Calendar:", text)
			}
		}
	}
	if len(t.SkippedBy) > 0 {
		row(table, "Skipped:", "by "+strings.Join(lo.Map(t.SkippedBy, func(s *source.Source, _ int) string { return s.ID }), ", ")+", since "+t.Skip)
	}
	if t.Guard != "" {
		row(table, "Guarded:", t.Guard)
	}
	row(table, "Original:", original(t))
	if shift := e.shift(); shift != "" {
		row(table, "Shifted:", shift)
	}
	if t.Wave != 0 {
		row(table, "Wave:", strconv.Itoa(int(t.Wave)))
	}
	if t.Awaited != nil {
		row(table, "Waiting:", fmt.Sprintf("now for %s, of another wave, for %s at most", t.Awaited, Duration(ledger.WaveTimeout)))
	}
	if t.FrozenBy != nil {
		row(table, "Frozen:", fmt.Sprintf("it stays as the Schedules left it until %s is mended: %s", t.FrozenBy.ID, t.FrozenBy.Message))
	}
	for _, s := range t.Ignored {
		if s.State == source.Absent && !s.Override {
			row(table, "Ignored:", s.ID+" is suspended")
		} else if s.State == source.Unknown && s != t.FrozenBy {
			row(table, "Ignored:", s.ID+" is invalid: "+s.Message)
		}
	}
	table.Flush()
}

// calendarEntries is such as "Calendar/holidays has Christmas Day, which is excluded from Schedule/shop/office-hours".
func (e explanation) calendarEntries(s *source.Source, use source.CalendarUse) []string {
	if use.Calendar == nil {
		return nil
	}
	return lo.Uniq(mapSlice(use.Calendar.Entries(use.Zone, e.From, e.From.Add(time.Nanosecond)), func(entry calendar.Entry) string {
		text := v1alpha1.KindCalendar + "/" + use.Name + " has " + cmp.Or(entry.Name, "this date")
		if len(use.ExcludedBy) > 0 {
			text += ", which is excluded from " + strings.Join(mapSlice(use.ExcludedBy, func(rule string) string { return s.ID + "/" + rule }), ", ")
		}
		return text
	}))
}

// shift describes the lead, linger and ramp, and their effect at this instant.
func (e explanation) shift() string {
	p := e.target.Plan
	var parts []string
	if p.Auto {
		parts = append(parts, e.autoLead())
	}
	if p.Lead > 0 {
		parts = append(parts, "lead "+Duration(p.Lead))
	}
	if p.Linger > 0 {
		parts = append(parts, "linger "+Duration(p.Linger))
	}
	if len(parts) == 0 {
		return ""
	}
	if p.Ramp {
		parts = append(parts, "as a ramp")
	}
	if without := describe(p.Shape, e.unshifted); without != describe(p.Shape, e.state) {
		return strings.Join(parts, ", ") + "; without that it would have " + without
	}
	return strings.Join(parts, ", ") + "; no effect now"
}

// autoLead is such as "lead 49s (auto: 3 raises took up to 40s)".
func (e explanation) autoLead() string {
	times := e.target.StartupTimes
	own := plan.LeadFor(times)
	lead, why := cmp.Or(e.target.Plan.AutoLead.Duration.Duration, own), "no raise has been timed yet"
	if len(times) > 0 {
		why = fmt.Sprintf("%s took up to %s", Count(len(times), "raise"), Duration(plan.Longest(times)))
	}
	if lead > own {
		why += fmt.Sprintf("; %s is for the higher waves", Duration(lead-own))
	}
	return fmt.Sprintf("lead %s (auto: %s)", Duration(lead), why)
}

func (e explanation) rules(w io.Writer) {
	table := newTable(w)
	row(table, "RULE", "RANK", "SETS", "WINDOW", "RESULT")
	for _, rule := range slices.Backward(e.target.Plan.Rules()) {
		row(table, rule.ID, e.rank(rule), Settings(rule.Set), e.window(rule), e.result(rule))
	}
	table.Flush()
}

func (e explanation) rank(rule *plan.Rule) string {
	s, found := lo.Find(e.target.Sources, func(s *source.Source) bool { return slices.Contains(s.Rules, rule) })
	switch {
	case rule.IsDefault():
		return "default"
	case rule.IsPause():
		return "pause"
	case !found:
		return "own budget"
	case s.Override:
		return "override"
	}
	return strconv.Itoa(int(rule.Priority))
}

func (e explanation) window(rule *plan.Rule) string {
	start, end := window.Next(rule.Window, e.From)
	switch open := window.Active(rule.Window, e.From); {
	case open && end.IsZero():
		return "open"
	case open:
		return "until " + e.formatTime(end)
	case start.IsZero():
		return "closed"
	}
	return "from " + e.formatTime(start)
}

func (e explanation) result(rule *plan.Rule) string {
	p, won, open := e.target.Plan, slices.Contains(e.state.Because, rule), window.Active(rule.Window, e.From)
	switch {
	case won && open:
		return "wins"
	case won && len(rule.Window.Intervals(e.From, e.From.Add(p.LongestLead()+time.Nanosecond))) > 0:
		return "wins early, by lead"
	case won:
		return "still wins, by linger"
	case slices.Contains(e.unshifted.Because, rule):
		return "held back by lead or linger"
	case !open:
		return "-"
	}
	rules := p.Rules()
	for _, winner := range slices.Backward(e.state.Because) {
		switch {
		case winner.IsPause():
			return "waits for the pause to end"
		case e.rank(winner) == e.rank(rule) && overlap(winner, rule):
			return "loses: the safest wins"
		case slices.Index(rules, winner) > slices.Index(rules, rule) && overlap(winner, rule):
			return "loses to a higher rank"
		}
	}
	return "is met already"
}

// overlap is false for two rules of a NodePool of which one sets only budgets and the other only limits.
func overlap(a, b *plan.Rule) bool {
	onlyBudgets := func(r *plan.Rule) bool { return len(r.Set.Disruption) > 0 && len(r.Set.Limits) == 0 && !r.Set.Original }
	onlyLimits := func(r *plan.Rule) bool { return len(r.Set.Limits) > 0 && len(r.Set.Disruption) == 0 && !r.Set.Original }
	return (!onlyBudgets(a) || !onlyLimits(b)) && (!onlyLimits(a) || !onlyBudgets(b))
}

func (e explanation) next(w io.Writer) {
	const listed, searched = 3, 64 // a step may change the reasons alone
	_, through := e.target.Plan.Upcoming(e.From, searched)
	line := e.target.Timeline(e.From, through)
	values := descriptions(e.target, line)
	changes := slices.Collect(line.Changes(values))[1:]
	if len(changes) == 0 {
		row(w, "No change before "+through.In(e.Zone).Format(dateTimeLayout)+".")
		return
	}
	table := newTable(w)
	row(table, "NEXT", "IN", "VALUES", "BECAUSE")
	for _, step := range changes[:min(listed, len(changes))] {
		row(table, e.formatTime(step.At), duration.HumanDuration(step.At.Sub(e.From)), values[step.State], because(line.States[step.State]))
	}
	table.Flush()
}

// Duration is a duration without its trailing zeros, such as "10m".
func Duration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
