package render

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

//go:embed page
var pageFiles embed.FS

func pageFile(name string) string { return string(lo.Must(pageFiles.ReadFile("page/" + name))) }

// pageData is what the page's script draws. Instants are Unix seconds.
type pageData struct {
	From    int64        `json:"from"`
	Until   int64        `json:"until"`
	Now     int64        `json:"now"`
	Zones   []string     `json:"zones"` // the first is shown
	Targets []pageTarget `json:"targets"`
	Lanes   []pageLane   `json:"lanes"`
	// Series are lists of instants, each given as the seconds since the one before, or since From.
	// Targets and lanes refer to them by index, since many share one.
	Series []rawList `json:"series"`
}

type pageTarget struct {
	Kind      string      `json:"kind"`
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Workload  string      `json:"workload,omitempty"`
	Original  string      `json:"original"`
	Baseline  *float64    `json:"baseline"` // the original level
	Measure   string      `json:"measure"`
	Counted   bool        `json:"counted"`
	Usage     string      `json:"usage"`
	Hours     *[2]float64 `json:"hours"` // replica-hours: planned, and original
	States    []pageState `json:"states"`
	Times     int         `json:"times"`
	Steps     rawList     `json:"steps"` // the state at each of the times
	Lanes     []int       `json:"lanes"`

	times rawList
}

type pageState struct {
	Values  string   `json:"values"`
	Because []string `json:"because"`
	Level   *float64 `json:"level"`
	Ceiling *float64 `json:"ceiling,omitempty"` // an autoscaler's max
}

// pageLane is a rule's window, or a Calendar's entries. Its times are a start and an end in turn.
type pageLane struct {
	Type  string   `json:"type"` // rule, override or calendar
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Sets  string   `json:"sets,omitempty"`
	Times int      `json:"times"`
	Names []string `json:"names,omitempty"` // of the entries

	times rawList
}

// HTML writes one page that needs nothing else, and may load nothing else.
//
// It uses no template: one that calls methods by name keeps the linker from dropping any, and makes the program a fifth larger.
func (p Plan) HTML(w *bufio.Writer) error {
	style, script := pageFile("page.css"), pageFile("time.js")+pageFile("chart.js")+pageFile("page.js")
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	_, err := strings.NewReplacer(
		"{{.Heading}}", html.EscapeString(p.heading()),
		"{{.Policy}}", html.EscapeString("default-src 'none'; style-src "+hash(style)+"; script-src "+hash(script)),
		"{{.Style}}", style, "{{.Script}}", script, "{{.Data}}", marshal(p.pageData()),
	).WriteString(w, pageFile("page.html"))
	return cmp.Or(err, w.Flush())
}

func (p Plan) pageData() pageData {
	data := pageData{From: p.From.Unix(), Until: p.Until.Unix(), Now: p.Now.Unix(), Targets: make([]pageTarget, len(p.Targets))}
	data.Zones = mapSlice(append([]*time.Location{p.Zone}, timeline.Zones(p.Targets)...), (*time.Location).String)

	// A ClusterSchedule's rules and a Calendar serve many targets, and are evaluated once.
	type laneKey struct {
		rule     *plan.Rule
		holidays timeline.Holidays
	}
	var keys []laneKey
	lanes := map[laneKey]int{}
	for i, t := range p.Targets {
		rules := slices.DeleteFunc(t.Plan.Rules(), (*plan.Rule).IsDefault)
		data.Targets[i].Lanes = mapSlice(slices.Concat(
			mapSlice(rules, func(r *plan.Rule) laneKey { return laneKey{rule: r} }),
			mapSlice(t.Holidays(), func(h timeline.Holidays) laneKey { return laneKey{holidays: h} }),
		), func(key laneKey) int { return intern(lanes, &keys, key) })
	}
	data.Lanes = make([]pageLane, len(keys))
	parallel.For(len(keys), func(i int) {
		if keys[i].rule != nil {
			data.Lanes[i] = p.ruleLane(keys[i].rule)
		} else {
			data.Lanes[i] = p.calendarLane(keys[i].holidays)
		}
	})
	parallel.For(len(p.Targets), func(i int) { p.fillTarget(&data.Targets[i], p.Targets[i]) })

	series := map[rawList]int{}
	for i := range data.Targets {
		data.Targets[i].Times = intern(series, &data.Series, data.Targets[i].times)
	}
	for i := range data.Lanes {
		data.Lanes[i].Times = intern(series, &data.Series, data.Lanes[i].times)
	}
	return data
}

// intern returns the index of a value in a list, to which it is added if it is new.
func intern[T comparable](index map[T]int, list *[]T, value T) int {
	i, known := index[value]
	if !known {
		i = len(*list)
		index[value], *list = i, append(*list, value)
	}
	return i
}

func (p Plan) fillTarget(out *pageTarget, t *timeline.Target) {
	line := t.Timeline(p.From, p.Until)
	all, u := measures(t, line), usageOf(t, line)
	shown := firstChanging(all)
	out.Kind, out.Namespace, out.Name, out.Original, out.Usage = t.Kind, t.Namespace, t.Name, original(t), u.String()
	if t.Workload != t.Ref {
		out.Workload = t.Workload.String()
	}
	if u.unit == replicaHours {
		out.Hours = &[2]float64{u.planned, u.original}
	}
	if t.Plan.Shape.Has(plan.Bounds) {
		shown = all[0]
	}
	if out.Measure, out.Counted = shown.name, shown.counted(); u.unit != "" {
		out.Baseline = new(float64(t.Plan.Original.Min))
	}
	for i, s := range line.States {
		state := pageState{Values: describe(t.Plan.Shape, s), Because: s.Reasons(), Level: nilIfNaN(shown.levels[i])}
		if t.Plan.Shape.Has(plan.Bounds) {
			state.Ceiling = nilIfNaN(all[1].levels[i])
		}
		out.States = append(out.States, state)
	}
	out.times = p.series(mapSlice(line.Steps, func(s timeline.Step) time.Time { return s.At }))
	out.Steps = listOf(mapSlice(line.Steps, func(s timeline.Step) int64 { return int64(s.State) }))
}

func nilIfNaN(level float64) *float64 {
	if math.IsNaN(level) {
		return nil
	}
	return &level
}

func (p Plan) ruleLane(rule *plan.Rule) pageLane {
	lane := pageLane{Type: "rule", ID: rule.ID, Name: rule.Name, Sets: Settings(rule.Set)}
	if name, ok := strings.CutPrefix(rule.ID, v1alpha1.KindOverride+"/"); ok {
		lane.Type, lane.Name = "override", name
	}
	var edges []time.Time
	for _, interval := range rule.Window.Intervals(p.From, p.Until) {
		edges = append(edges, interval.Start, interval.End)
	}
	lane.times = p.series(edges)
	return lane
}

func (p Plan) calendarLane(h timeline.Holidays) pageLane {
	lane := pageLane{Type: "calendar", ID: v1alpha1.KindCalendar + "/" + h.Name, Name: h.Name}
	var edges []time.Time
	for _, entry := range h.Calendar.Entries(h.Zone, p.From, p.Until) {
		edges, lane.Names = append(edges, entry.Start, entry.End), append(lane.Names, entry.Name)
	}
	lane.times = p.series(edges)
	return lane
}

func (p Plan) series(instants []time.Time) rawList {
	last := p.From.Unix()
	return listOf(mapSlice(instants, func(t time.Time) (gap int64) {
		gap, last = t.Unix()-last, t.Unix()
		return gap
	}))
}

// rawList is a JSON list of numbers, as text so that equal ones can be found.
type rawList string

func listOf(numbers []int64) rawList { return rawList(marshal(numbers)) }

// MarshalJSON returns the text.
func (l rawList) MarshalJSON() ([]byte, error) { return []byte(l), nil }
