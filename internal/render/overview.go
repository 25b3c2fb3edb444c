package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

// nextChanges is how many lines of coming changes end an overview.
const nextChanges = 12

// summary is one target's line of an overview.
type summary struct {
	chart, levelRange string
	// reasons have a chart each, in place of the one.
	reasons [][2]string
	changes int
	next    []change
}

type change struct {
	at              time.Time
	target          *timeline.Target
	values, because string
}

// overview writes a line for each target, by namespace. The next changes and the total come last, so that they stay on the screen.
func (p Plan) overview(w *bufio.Writer) error {
	const numberColumns = 25 // the columns after the chart
	names := 0
	for _, t := range p.Targets {
		names = max(names, len(shortName(t))+2, lo.Ternary(t.Plan.Shape.Has(plan.Pool), len("    Underutilized"), 0))
	}
	names = min(names, p.columns()-numberColumns-34)
	a := p.axis(p.columns() - names - numberColumns - 2)

	summaries, usages := make([]summary, len(p.Targets)), make([]usage, len(p.Targets))
	parallel.For(len(p.Targets), func(i int) {
		line := p.Targets[i].Timeline(p.From, p.Until)
		summaries[i], usages[i] = summarize(p.Targets[i], line, a), usageOf(p.Targets[i], line)
	})

	write := func(name, chart, levelRange, hours, change string) {
		row(w, fmt.Sprintf("%-*s  %-*s %8s %9s %5s", names, shorten(name, names), len(a.edges)-1, chart, levelRange, hours, change))
	}
	row(w, p.heading())
	row(w)
	write("TARGET", a.labels, "RANGE", "REPLICA-H", "")
	for i, t := range p.Targets {
		if i == 0 || t.Namespace != p.Targets[i-1].Namespace {
			row(w, cmp.Or(t.Namespace, "(cluster)")+p.pauseNote(t))
		}
		hours := ""
		if usages[i].unit == replicaHours {
			hours = amount(usages[i].planned)
		}
		write("  "+shortName(t), summaries[i].chart, summaries[i].levelRange, hours, usages[i].change())
		for _, reason := range summaries[i].reasons {
			write("    "+reason[0], reason[1], "", "", "")
		}
	}
	row(w)
	total := p.upcoming(w, summaries)
	row(w, Count(len(p.Targets), "target")+", "+Count(total, "change")+". Name a target for its details, or add -o wide.")
	p.writeTotal(w, totalUsage(usages))
	return w.Flush()
}

func (p Plan) pauseNote(t *timeline.Target) string {
	if t.Pause == nil {
		return ""
	}
	return "  paused (" + t.Pause.Describe(p.Zone) + ")"
}

func summarize(t *timeline.Target, line timeline.Timeline, a axis) summary {
	drawn, s := toDraw(measures(t, line)), summary{changes: -1}
	m := drawn[0]
	if m.reason == "" {
		s.chart = sparkline(line, m, a.edges)
	} else {
		s.reasons = mapSlice(drawn, func(m measure) [2]string { return [2]string{m.reason, sparkline(line, m, a.edges)} })
	}
	if known := slices.DeleteFunc(slices.Clone(m.levels), math.IsNaN); len(known) > 0 && m.counted() {
		if s.levelRange = fmt.Sprintf("%.0f", slices.Min(known)); slices.Min(known) < m.peak() {
			s.levelRange += fmt.Sprintf("-%.0f", m.peak())
		}
	}
	values, reasons := descriptions(t, line), mapSlice(line.States, because)
	for step := range line.Changes(values) {
		if s.changes++; s.changes > 0 && s.changes <= nextChanges {
			s.next = append(s.next, change{step.At, t, values[step.State], reasons[step.State]})
		}
	}
	return s
}

// upcoming lists the next instants at which something changes, and returns the number of all changes.
func (p Plan) upcoming(w io.Writer, summaries []summary) (total int) {
	byInstant := map[time.Time][]change{}
	for _, s := range summaries {
		total += s.changes
		for _, c := range s.next {
			byInstant[c.at] = append(byInstant[c.at], c)
		}
	}
	if total == 0 {
		return 0
	}
	table := newTable(w)
	row(table, "NEXT", "TARGETS", "VALUES", "BECAUSE")
	for _, at := range slices.SortedFunc(maps.Keys(byInstant), time.Time.Compare)[:min(nextChanges, len(byInstant))] {
		changes := byInstant[at]
		who := shorten(shortName(changes[0].target), 28)
		if len(changes) > 1 {
			who = Count(len(changes), "target")
		}
		row(table, p.formatTime(at), who, commonText(changes, "value", func(c change) string { return c.values }),
			commonText(changes, "reason", func(c change) string { return c.because }))
	}
	table.Flush()
	row(w)
	return total
}

// commonText returns the text that all the changes have, or says how many they have.
func commonText(changes []change, noun string, text func(change) string) string {
	texts := lo.Uniq(mapSlice(changes, text))
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + Count(len(texts), noun) + ")"
}

// shortName is a target as kubectl takes it.
func shortName(t *timeline.Target) string {
	return cmp.Or(t.Type.ShortName, strings.ToLower(t.Kind)) + "/" + t.Name
}

// shorten cuts out the middle, since names tend to differ at their ends.
func shorten(text string, width int) string {
	runes := []rune(text)
	if len(runes) <= width {
		return text
	}
	return string(runes[:width/2]) + "…" + string(runes[len(runes)-(width-1)/2:])
}
