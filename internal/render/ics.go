package render

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	ics "github.com/arran4/golang-ical"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/engine/window"
)

// MaxEvents is the most that a calendar file holds. Calendar programs take far fewer.
const MaxEvents = 50_000

// ErrTooManyEvents means that there are more than MaxEvents.
var ErrTooManyEvents = errors.New("there are more than " + Count(MaxEvents, "window"))

// series is the intervals of one rule's window, which may serve many targets.
type series struct {
	rule      *plan.Rule
	targets   []*timeline.Target
	intervals []window.Interval
}

// ICS writes an iCalendar file with an event for each opening of a rule or an Override. Defaults have none.
func (p Plan) ICS(w *bufio.Writer) error {
	var all []*series
	byRule, events := map[*plan.Rule]*series{}, 0
	for _, t := range p.Targets {
		for _, rule := range slices.DeleteFunc(t.Plan.Rules(), func(r *plan.Rule) bool { return r.IsDefault() || r.IsPause() }) {
			if byRule[rule] == nil {
				byRule[rule] = &series{rule: rule, intervals: rule.Window.Intervals(p.From, p.Until)}
				if events += len(byRule[rule].intervals); events > MaxEvents {
					return ErrTooManyEvents
				}
				all = append(all, byRule[rule])
			}
			byRule[rule].targets = append(byRule[rule].targets, t)
		}
	}
	calendar := ics.NewCalendarFor("Tidetable")
	calendar.SetXWRCalName("Tidetable")
	for _, s := range all {
		summary, description := s.texts()
		// The same opening keeps its UID, so that a later export updates it.
		namespace := source.ParseID(s.targets[0].Namespace, s.rule.ID).Namespace
		id := sha256.Sum256([]byte(namespace + "/" + s.rule.ID))
		for _, interval := range s.intervals {
			event := calendar.AddEvent(fmt.Sprintf("%x-%d@tidetable.dev", id[:10], interval.Start.Unix()))
			event.SetDtStampTime(p.Now)
			event.SetStartAt(interval.Start)
			event.SetEndAt(interval.End)
			event.SetSummary(summary)
			event.SetDescription(description)
			event.SetTimeTransparency(ics.TransparencyTransparent)
		}
	}
	return cmp.Or(calendar.SerializeTo(w, ics.WithNewLineWindows), w.Flush())
}

func (s *series) texts() (summary, description string) {
	const listed = 20
	who := s.targets[0].String()
	if len(s.targets) > 1 {
		who = Count(len(s.targets), "target")
	}
	summary = s.rule.Name + ": " + who
	if set := Settings(s.rule.Set); set != "" {
		summary += " " + set
	}
	lines := []string{s.rule.ID + " is open for:"}
	for _, t := range s.targets[:min(listed, len(s.targets))] {
		lines = append(lines, t.Qualified())
	}
	if len(s.targets) > listed {
		lines = append(lines, "and "+Count(len(s.targets)-listed, "more target"))
	}
	return problem.Printable(summary), strings.Join(mapSlice(lines, problem.Printable), "\n")
}
