package render

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"tidetable.dev/tidetable/internal/engine/problem"
	"tidetable.dev/tidetable/internal/engine/timeline"
)

const (
	// fewTargets is the most that a table shows in detail.
	fewTargets = 4
	// fewChanges is the most that a table lists for one target.
	fewChanges = 40
	// fewDays is the most for which a chart has a line a day.
	fewDays = 32
)

// Table writes a few targets in detail, and many with a line each.
func (p Plan) Table(w *bufio.Writer) error {
	if len(p.Targets) > fewTargets {
		return p.overview(w)
	}
	return p.details(w, fewChanges)
}

// Wide writes every target in detail, with every change.
func (p Plan) Wide(w *bufio.Writer) error { return p.details(w, math.MaxInt) }

func (p Plan) columns() int { return min(max(p.Width, 80), 140) }

func (p Plan) heading() string {
	layout := dateTimeLayout
	if p.Until.Sub(p.From) < time.Hour {
		layout += ":05"
	}
	return fmt.Sprintf("%s to %s, %s", p.From.In(p.Zone).Format(layout), p.Until.In(p.Zone).Format(layout), p.Zone)
}

func (p Plan) details(w *bufio.Writer, maxChanges int) error {
	if len(p.Targets) == 0 {
		return nil
	}
	row(w, p.heading())
	days, usages := p.days(), make([]usage, len(p.Targets))
	p.stream(w, func(buffer []byte, i int) []byte {
		t, b := p.Targets[i], bytes.NewBuffer(buffer)
		line := t.Timeline(p.From, p.Until)
		row(b)
		row(b, title(t))
		row(b, "Original: "+original(t))
		if usages[i] = usageOf(t, line); usages[i].unit != "" {
			row(b, "Planned:  "+usages[i].String())
		}
		if requests := usages[i].requests(p.Prices); requests != "" {
			row(b, "Requests: "+requests)
		}
		if t.Pause != nil {
			row(b, "Paused:   "+t.Pause.Describe(p.Zone))
		}
		for _, m := range toDraw(measures(t, line)) {
			row(b)
			p.chart(b, days, line, m)
		}
		row(b)
		p.changes(b, t, line, maxChanges)
		return b.Bytes()
	})
	if total := totalUsage(usages); len(p.Targets) > 1 && total.unit != "" || total.requests(p.Prices) != "" {
		row(w)
		p.writeTotal(w, total)
	}
	return w.Flush()
}

// chart draws a line for each day, or one for the whole of a long or very short plan.
func (p Plan) chart(w io.Writer, days []day, line timeline.Timeline, m measure) {
	const margin = len(dayLayout) + 2
	if m.reason != "" {
		row(w, m.reason)
	}
	if len(days) > fewDays || p.Until.Sub(p.From) <= 12*time.Hour {
		a := p.axis(p.columns() - margin)
		fmt.Fprintf(w, "%*s%s\n%*s%s\n", margin, "", a.labels, margin, "", sparkline(line, m, a.edges))
	} else {
		perHour := min(4, (p.columns()-margin)/24)
		hours := labelLine{cells: 24 * perHour}
		for hour := 0; hour < 24; hour += 3 {
			hours.label(hour*perHour, fmt.Sprintf("%02d:00", hour))
		}
		fmt.Fprintf(w, "%*s%s\n", margin, "", hours.text)
		for _, d := range days {
			fmt.Fprintf(w, "%-*s%s\n", margin, d.wall.Format(dayLayout), strings.TrimRight(sparkline(line, m, d.edges(24*perHour)), " "))
		}
	}
	row(w, strings.Repeat(" ", margin)+legend(m))
}

func legend(m measure) string {
	var keys []string
	highest, lowest := "most", "none"
	switch {
	case m.counted():
		highest, lowest = amount(m.peak()), "0"
	case m.name != disruptionAllowed:
		highest, lowest = "yes", "no"
	}
	if m.peak() > 0 {
		keys = append(keys, fmt.Sprintf("%c %s", bars[len(bars)-1], highest))
	}
	if slices.Contains(m.levels, 0) {
		keys = append(keys, fmt.Sprintf("%c %s", zeroGlyph, lowest))
	}
	if slices.ContainsFunc(m.levels, math.IsNaN) {
		keys = append(keys, fmt.Sprintf("%c original", unknownGlyph))
	}
	return m.name + ":  " + strings.Join(keys, "   ")
}

func (p Plan) changes(w io.Writer, t *timeline.Target, line timeline.Timeline, most int) {
	table := newTable(w)
	row(table, "WHEN", "VALUES", "BECAUSE")
	values, n := descriptions(t, line), 0
	for step := range line.Changes(values) {
		if n++; n <= most {
			row(table, p.formatTime(step.At), values[step.State], because(line.States[step.State]))
		}
	}
	table.Flush()
	if n > most {
		row(w, "and "+Count(n-most, "more change")+"; -o wide lists them all")
	}
}

func descriptions(t *timeline.Target, line timeline.Timeline) []string {
	return mapSlice(line.States, func(s timeline.State) string { return describe(t.Plan.Shape, s) })
}

// formatTime shows an instant, with the year, the seconds and the offset only where they are needed.
func (p Plan) formatTime(t time.Time) string {
	t = t.In(p.Zone)
	layout := dayLayout
	if t.Year() != p.From.In(p.Zone).Year() {
		layout += " 2006"
	}
	if layout += " 15:04"; t.Second() != 0 && !t.Equal(p.From) {
		layout += ":05"
	}
	if start, end := t.ZoneBounds(); !start.IsZero() && t.Sub(start) < 2*time.Hour || !end.IsZero() && end.Sub(t) <= 2*time.Hour {
		layout += " MST" // the clock may read this twice
	}
	return t.Format(layout)
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// row writes a line of cells, in which users' text cannot start a line or a cell, or steer the terminal.
func row(w io.Writer, cells ...string) {
	fmt.Fprintln(w, strings.TrimRight(strings.Join(mapSlice(cells, problem.Printable), "\t"), "\t "))
}
