package render

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

// pageData is what the page's script draws. Instants are Unix seconds.
type pageData struct {
	From  int64    `json:"from"`
	Until int64    `json:"until"`
	Now   int64    `json:"now,omitempty"`
	Zones []string `json:"zones"` // the first is shown
	// Pauses are by namespace.
	Pauses  map[string]pagePause `json:"pauses"`
	Targets []pageTarget         `json:"targets"`
	Lanes   []pageLane           `json:"lanes"`
	// Series are lists of instants, each given as the seconds since the one before, or since From.
	// Targets and lanes refer to them by index, since many share one.
	Series []rawList `json:"series"`
}

type pagePause struct {
	ID     string `json:"id"`
	Until  int64  `json:"until,omitempty"`
	Author string `json:"author,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type pageTarget struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Workload  string `json:"workload,omitempty"`
	// Aliases are its other names that kubectl takes.
	Aliases  []string `json:"aliases,omitempty"`
	Original string   `json:"original"`
	Baseline *float64 `json:"baseline"` // the original level
	// Measures name the lines of its chart.
	Measures []string     `json:"measures"`
	Counted  bool         `json:"counted"`
	Usage    string       `json:"usage"`
	Hours    *[2]float64  `json:"hours"` // replica-hours: planned, and original
	Savings  *savingsJSON `json:"savings"`
	States   []pageState  `json:"states"`
	Times    int          `json:"times"`
	Steps    rawList      `json:"steps"`          // the state at each of the times
	Ends     int64        `json:"ends,omitempty"` // the last step, after the plan does
	Lanes    []int        `json:"lanes"`
	Live     *pageLive    `json:"live,omitempty"`

	times rawList
}

type pageState struct {
	Values  string     `json:"values"`
	Because []string   `json:"because"`
	Levels  []*float64 `json:"levels"`            // one for each measure
	Ceiling *float64   `json:"ceiling,omitempty"` // an autoscaler's max
}

// pageLive is a target as it is in the cluster.
type pageLive struct {
	Values string `json:"values"`
	Asleep bool   `json:"asleep,omitempty"`
	Ready  int32  `json:"ready"`
	Wanted int32  `json:"wanted"`
	// Notice says why it may not follow its plan.
	Notice string `json:"notice,omitempty"`
}

// pageLane is a rule's window, or a Calendar's entries. Its times are a start and an end in turn.
type pageLane struct {
	Type  string   `json:"type"` // rule, override, pause or calendar
	ID    string   `json:"id"`
	Name  string   `json:"name"`
	Sets  string   `json:"sets,omitempty"`
	Times int      `json:"times"`
	Names []string `json:"names,omitempty"` // of the entries

	times rawList
}

func (p Plan) pageData(live bool) pageData {
	data := pageData{From: p.From.Unix(), Until: p.Until.Unix(), Targets: make([]pageTarget, len(p.Targets)), Pauses: map[string]pagePause{}}
	if !live { // the live page is told the time by itself, so that data which has not changed is the same
		data.Now = p.Now.Unix()
	}
	data.Zones = mapSlice(append([]*time.Location{p.Zone}, timeline.Zones(p.Targets)...), (*time.Location).String)

	// A ClusterSchedule's rules and a Calendar serve many targets, and are evaluated once.
	type laneKey struct {
		rule     *plan.Rule
		holidays timeline.Holidays
	}
	var keys []laneKey
	lanes := map[laneKey]int{}
	for i, t := range p.Targets {
		if pause := t.Pause; pause != nil {
			data.Pauses[t.Namespace] = pagePause{pause.Key.ID(), max(0, pause.Until.Unix()), pause.Author, pause.Reason}
		}
		if live {
			data.Targets[i].Live = liveOf(t)
		}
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
	drawn := toDraw(all)
	out.Kind, out.Namespace, out.Name, out.Original, out.Usage = t.Kind, t.Namespace, t.Name, original(t), u.String()
	if t.Workload != t.Ref {
		out.Workload = t.Workload.String()
	}
	out.Aliases, out.Savings, out.Ends = aliases(t), u.savingsJSON(p.Prices), p.endOfLastStep(t)
	if u.unit == replicaHours {
		out.Hours = &[2]float64{u.planned, u.original}
	}
	if t.Plan.Shape.Has(plan.Bounds) {
		drawn = all[:1]
	}
	out.Measures = mapSlice(drawn, func(m measure) string { return cmp.Or(m.reason, m.name) })
	if out.Counted = drawn[0].counted(); u.unit != "" && out.Counted {
		out.Baseline = new(float64(t.Plan.Original.Min))
	}
	for i, s := range line.States {
		state := pageState{Values: describe(t.Plan.Shape, s), Because: s.Reasons(), Levels: mapSlice(drawn, func(m measure) *float64 { return nilIfNaN(m.levels[i]) })}
		if t.Plan.Shape.Has(plan.Bounds) {
			state.Ceiling = nilIfNaN(all[1].levels[i])
		}
		out.States = append(out.States, state)
	}
	out.times = p.series(mapSlice(line.Steps, func(s timeline.Step) time.Time { return s.At }))
	out.Steps = listOf(mapSlice(line.Steps, func(s timeline.Step) int64 { return int64(s.State) }))
}

// endOfLastStep returns the first change from the end of the plan on, or 0 if there is none in sight.
func (p Plan) endOfLastStep(t *timeline.Target) int64 {
	last := p.Until.Add(-time.Nanosecond)
	_, through := t.Plan.Upcoming(last, 0)
	if steps := t.Timeline(last, through.Add(time.Nanosecond)).Steps; len(steps) > 1 {
		return steps[1].At.Unix()
	}
	return 0
}

func aliases(t *timeline.Target) []string {
	return lo.FilterMap(t.Names, func(ref object.Ref, _ int) (string, bool) {
		short := kinds.Builtin.GetOrScalable(ref.GroupKind).ShortName
		return short + "/" + ref.Name, short != ""
	})
}

func liveOf(t *timeline.Target) *pageLive {
	if t.Missing {
		return &pageLive{Notice: "It does not exist."}
	}
	live := &pageLive{Values: t.Plan.Shape.Format(t.Live), Asleep: t.Plan.Shape.Asleep(t.Live), Ready: t.Ready, Wanted: t.Wanted, Notice: t.Guard}
	switch {
	case t.FrozenBy != nil:
		live.Notice = "It stays as it is until " + t.FrozenBy.ID + " is mended: " + t.FrozenBy.Message
	case t.Awaited != nil:
		live.Notice = "It waits for " + t.Awaited.String() + ", of another wave."
	}
	return live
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
	} else if rule.IsPause() {
		lane.Type, lane.Name = "pause", "paused"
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
