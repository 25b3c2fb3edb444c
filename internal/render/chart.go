package render

import (
	"math"
	"sort"
	"strings"
	"time"

	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/engine/window"
)

const (
	zeroGlyph    = '·'
	unknownGlyph = '░'
)

var bars = []rune("▁▂▃▄▅▆▇█")

// sparkline draws one character between each two edges, as high as the mean level in that time. It is blank outside the timeline.
func sparkline(line timeline.Timeline, m measure, edges []time.Time) string {
	var b strings.Builder
	peak := m.peak()
	i := max(0, sort.Search(len(line.Steps), func(i int) bool { return line.Steps[i].At.After(edges[0]) })-1)
	for cell := range len(edges) - 1 {
		start, end := edges[cell].Unix(), min(edges[cell+1].Unix(), line.Until.Unix())
		var sum, known, unknown float64
		for ; i < len(line.Steps); i++ {
			stepEnd := int64(math.MaxInt64)
			if i+1 < len(line.Steps) {
				stepEnd = line.Steps[i+1].At.Unix()
			}
			length := float64(max(0, min(end, stepEnd)-max(start, line.Steps[i].At.Unix())))
			if level := m.levels[line.Steps[i].State]; math.IsNaN(level) {
				unknown += length
			} else {
				sum, known = sum+level*length, known+length
			}
			if stepEnd >= end {
				break
			}
		}
		switch {
		case known+unknown == 0:
			b.WriteByte(' ')
		case unknown > known:
			b.WriteRune(unknownGlyph)
		case sum == 0:
			b.WriteRune(zeroGlyph)
		default:
			b.WriteRune(bars[max(0, int(math.Round(sum/known/peak*float64(len(bars))))-1)])
		}
	}
	return b.String()
}

// day is a date in a zone.
type day struct {
	wall time.Time // its midnight, as the UTC time with the same digits
	zone *time.Location
}

// days lists the dates that the plan touches.
func (p Plan) days() []day {
	var days []day
	y, m, d := p.From.In(p.Zone).Date()
	for next := (day{time.Date(y, m, d, 0, 0, 0, 0, time.UTC), p.Zone}); next.at(0).Before(p.Until); next.wall = next.wall.AddDate(0, 0, 1) {
		days = append(days, next)
	}
	return days
}

// at is the instant at which the clock reads so long after midnight.
func (d day) at(clock time.Duration) time.Time { return window.Resolve(d.wall.Add(clock), d.zone) }

// edges cuts the day into cells, by the clock.
func (d day) edges(cells int) []time.Time {
	edges := make([]time.Time, cells+1)
	for i := range edges {
		edges[i] = d.at(24 * time.Hour * time.Duration(i) / time.Duration(cells))
	}
	return edges
}

// axis is the cells of a one-line chart, and the labels above it.
type axis struct {
	edges  []time.Time
	labels string
}

// axis fits the plan into at most so many cells: a whole number to each day where there is room, else whole days to a cell.
func (p Plan) axis(cells int) axis {
	days := p.days()
	labels := labelLine{cells: cells}
	var edges []time.Time
	switch perDay := cells / len(days); {
	case p.Until.Sub(p.From) <= 24*time.Hour:
		length, layout := p.Until.Sub(p.From), "15:04"
		if length < time.Hour {
			layout, cells = time.TimeOnly, min(cells, max(1, int(length.Seconds())))
		}
		for i := range cells + 1 {
			edges = append(edges, p.From.Add(length*time.Duration(i)/time.Duration(cells)))
			if i%12 == 0 {
				labels.label(i, edges[i].In(p.Zone).Format(layout))
			}
		}
	case perDay > 0:
		for 24%perDay != 0 {
			perDay--
		}
		layout := "2"
		if perDay > 3 {
			layout = "Mon"
		}
		for _, d := range days {
			if perDay > 2 || d.wall.Weekday() == time.Monday {
				labels.label(len(edges), d.wall.Format(layout))
			}
			edges = append(edges, d.edges(perDay)[:perDay]...)
		}
	default:
		perCell := (len(days) + cells - 1) / cells
		if perCell > 3 { // whole weeks, or weekends would show as a false pattern
			perCell = (perCell + 6) / 7 * 7
		}
		for i := 0; i < len(days); i += perCell {
			if wall := days[i].wall; wall.Day() <= perCell && wall.Month() == time.January {
				labels.label(len(edges), wall.Format("2006"))
			} else if wall.Day() <= perCell && perCell <= 14 {
				labels.label(len(edges), wall.Format("Jan"))
			}
			edges = append(edges, days[i].at(0))
		}
	}
	if edges[len(edges)-1].Before(p.Until) {
		edges = append(edges, days[len(days)-1].at(24*time.Hour))
	}
	return axis{edges, labels.text}
}

// labelLine is a line of labels, each starting over its cell. One that does not fit is left out.
type labelLine struct {
	cells int
	text  string
}

func (r *labelLine) label(cell int, text string) {
	if (cell > len(r.text) || r.text == "") && cell+len(text) <= r.cells {
		r.text += strings.Repeat(" ", cell-len(r.text)) + text
	}
}
