package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

// nextChanges is how many lines of coming changes end an overview.
const nextChanges = 12

// summary is one target's line of an overview.
type summary struct {
	chart, extent string
	changes       int
	next          []change
}

type change struct {
	at              time.Time
	target          *timeline.Target
	values, because string
}

// overview writes a line for each target, by namespace, and ends with what a reader sees first: the next changes and the total.
func (p Plan) overview(w io.Writer) error {
	const figures = 25 // the columns after the chart
	names := 0
	for _, t := range p.Targets {
		names = max(names, len(shortName(t))+2)
	}
	names = min(names, p.columns()-figures-34)
	a := p.axis(p.columns() - names - figures - 2)

	summaries, usages := make([]summary, len(p.Targets)), make([]usage, len(p.Targets))
	parallel.For(len(p.Targets), func(i int) {
		line := p.Targets[i].Timeline(p.From, p.Until)
		summaries[i], usages[i] = summarize(p.Targets[i], line, a), usageOf(p.Targets[i], line)
	})

	out := &strings.Builder{}
	write := func(name, chart, extent, hours, change string) {
		row(out, fmt.Sprintf("%-*s  %-*s %8s %9s %5s", names, shorten(name, names), len(a.edges)-1, chart, extent, hours, change))
	}
	row(out, p.heading())
	row(out)
	write("TARGET", a.labels, "RANGE", "REPLICA-H", "")
	for i, t := range p.Targets {
		if i == 0 || t.Namespace != p.Targets[i-1].Namespace {
			row(out, cmp.Or(t.Namespace, "(cluster)"))
		}
		hours := ""
		if usages[i].unit == replicaHours {
			hours = amount(usages[i].planned)
		}
		write("  "+shortName(t), summaries[i].chart, summaries[i].extent, hours, usages[i].change())
	}
	row(out)
	total := p.upcoming(out, summaries)
	row(out, Count(len(p.Targets), "target")+", "+Count(total, "change")+". Name a target for its details, or add -o wide.")
	if sum := totalUsage(usages); sum.unit != "" {
		row(out, "In all: "+sum.String())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func summarize(t *timeline.Target, line timeline.Timeline, a axis) summary {
	m := telling(measures(t, line))
	s := summary{chart: strip(line, m, a.edges), changes: -1}
	if known := slices.DeleteFunc(slices.Clone(m.levels), math.IsNaN); len(known) > 0 && m.counted() {
		if s.extent = fmt.Sprintf("%.0f", slices.Min(known)); slices.Min(known) < m.peak() {
			s.extent += fmt.Sprintf("-%.0f", m.peak())
		}
	}
	values, reasons := descriptions(t, line), collect(line.States, because)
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
		row(table, p.when(at), who, shared(changes, "value", func(c change) string { return c.values }),
			shared(changes, "reason", func(c change) string { return c.because }))
	}
	table.Flush()
	row(w)
	return total
}

// shared returns the text that all the changes have, or says how many they have.
func shared(changes []change, noun string, text func(change) string) string {
	texts := slices.Compact(slices.Sorted(slices.Values(collect(changes, text))))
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
