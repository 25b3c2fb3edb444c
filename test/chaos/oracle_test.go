//go:build unix

package chaos

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// The ways to fail.
const (
	originalLost = "originals lost"
	earlyWrite   = "early or uncalled-for writes"
	notConverged = "targets that did not converge"
)

// oracle is the model of one target. It hears of every write, a user's or an operator's, in the order in which they land.
type oracle struct {
	sources
	// originals are those that may be given back. There are several after a write that no operator can place in time.
	originals sets.Set[values]
	// fallbacks are those that may be, if the live value is overwritten before any operator has seen it.
	fallbacks sets.Set[values]
	// ever are all that a user has written, and counts those of the workload beneath an autoscaler.
	ever, counts sets.Set[values]
	// userVersion is the resourceVersion of the user's last write.
	userVersion int
	scaling     *scaling
	ungoverned  time.Time // the autoscaler was last missing
	minds       map[*operator]*mind
}

// scaling is a write through /scale of which the meaning is still open.
type scaling struct {
	at       time.Time
	value    values
	before   sets.Set[values]
	wasHeld  bool      // the live value and the record both showed a hold
	wasFree  bool      // neither did
	nextHold time.Time // the first that a record has announced since
}

// mind bounds what one operator may believe of one target. Neither its watches nor its own work run backwards.
type mind struct {
	oldest   view
	decided  time.Time // its next write is decided after this
	rivalled bool      // another has written to the target during its life
}

func (l *lane) mindOf(op *operator) *mind {
	if l.minds[op] == nil {
		l.minds[op] = &mind{oldest: l.viewAt(op.started), decided: op.started}
	}
	return l.minds[op]
}

// outdo notes an operator's write in the mind of each other that has begun to read, and may not hear of it in time.
func (l *lane) outdo(writer *operator) {
	for _, op := range l.operatorsSince(time.Now()) {
		if op != writer && op.reading.Load() {
			l.mindOf(op).rivalled = true
		}
	}
}

func (l *lane) rivalled(op *operator) bool { return l.mindOf(op).rivalled }

func (l *lane) declared(v values) {
	l.ever.Insert(v)
	l.fallbacks.Insert(v)
	l.originals, l.userVersion, l.scaling = sets.New(v), l.live.version, nil
}

// beginScaling describes the moment before a write through /scale.
func (l *lane) beginScaling(v values) *scaling {
	s := &scaling{at: time.Now(), value: v, before: l.originals, nextHold: l.record.nextHold}
	s.wasHeld = l.record.held && l.record.uid == l.live.uid && l.record.applied == l.live.values && !l.ever.Has(l.live.values)
	s.wasFree = !l.record.held && l.originals.Has(l.live.values) && l.demand(l.viewAt(s.at), l.clock.now()) == free
	return s
}

func (l *lane) scaled(s *scaling) {
	l.ever.Insert(s.value)
	l.fallbacks.Insert(s.value)
	l.originals, l.userVersion, l.scaling = l.fallbacks.Clone(), l.live.version, s
}

// seen notes that an operator has shown that it knows the user's last write, by recording or overwriting it.
// Only one original is right after a write through /scale if the field was free and no recorded hold has come due
// since, or if it was held and has been ever since.
func (l *lane) seen(op *operator, overwritten bool) {
	if s := l.scaling; s != nil && !slices.ContainsFunc(l.operatorsSince(s.at), l.rivalled) {
		since := l.clock.readings(s.at, time.Now())
		_, everFree := l.demands(l.mindOf(op).oldest.oldest(l.viewAt(s.at)), since)[free]
		latest := slices.MaxFunc(slices.Concat(since, l.clock.readings(op.started, time.Now())), time.Time.Compare)
		switch {
		case s.wasFree && latest.Before(s.nextHold):
			l.originals, l.scaling = sets.New(s.value), nil
			l.figures.add("user: scale, of which surely an original")
		case s.wasHeld && !everFree && overwritten:
			l.originals = s.before
			l.figures.add("user: scale, of which surely not an original")
		}
	}
	if overwritten {
		l.scaling = nil
	}
	l.fallbacks = l.originals.Clone()
}

// judgeRecord checks a record that an operator has just stored or deleted.
func (l *lane) judgeRecord(op *operator) {
	r := l.record
	if s := l.scaling; s != nil && r.version < l.userVersion { // what an operator wrote without knowing of it
		s.wasFree = s.wasFree && !r.held
		s.nextHold = slices.MinFunc([]time.Time{s.nextHold, r.nextHold}, time.Time.Compare)
	}
	if !r.exists && r.count == (values{}) {
		l.leaveCount()
	}
	acceptable := l.ever
	if r.version >= l.userVersion {
		l.seen(op, false)
		acceptable = l.originals
	}
	switch {
	case r.exists && !acceptable.Has(r.original):
		l.fail(originalLost, "the record has the original %v, want one of %v", r.original, l.originals.UnsortedList())
	case r.budgets != "" && r.budgets != ownBudgets:
		l.fail(originalLost, "the record has the original budgets %s", r.budgets)
	case r.count != values{} && !l.counts.Has(r.count):
		l.fail(originalLost, "the record has the workload's original count %v, which no user wrote", r.count)
	}
}

// judgeAnnotation checks the originals on an object that an operator has just written. That write is on condition of the
// object's version, so unlike a record it can never be behind.
func (l *lane) judgeAnnotation() {
	var annotation struct {
		Fields map[string]struct{ Original json.RawMessage }
	}
	if err := json.Unmarshal([]byte(l.live.annotation), &annotation); err != nil {
		l.fail(originalLost, "%v was written beside the annotation %q", l.live.values, l.live.annotation)
	}
	var original values
	for i, f := range l.shape.fields {
		if text := string(annotation.Fields[f.account].Original); text != "null" {
			original[i] = unquote(text)
		}
	}
	if !l.originals.Has(original) {
		l.fail(originalLost, "the annotation has the original %v, want one of %v", original, l.originals.UnsortedList())
	}
}

// leaveCount accepts the count beneath an autoscaler as the workload's own, when its record is closed, its past is erased or the autoscaler goes:
// it is then the autoscaler's to move, and none runs here. But only Tidetable puts an HPA's workload at zero.
func (l *lane) leaveCount() {
	if count := l.workload.values; count[0] != "0" {
		l.counts.Insert(count)
	} else if l.shape != hpa {
		l.counts.Insert(count, values{"1"}) // an idle workload that a floor wakes is from then on recorded as up
	}
}

// judgeWrite checks what an operator has just written to the object that takes the settings.
func (l *lane) judgeWrite(op *operator, arrived time.Time) {
	l.seen(op, true)
	written := l.live.values
	if !l.originals.Has(written) {
		l.judgeAnnotation()
	}
	l.justify(op, arrived, written, func(d demand, original values) bool { return l.shape.answer(d, original) == written })
}

// judgeCount checks what an operator has just written to the workload beneath an autoscaler: zero for sleep, else the min.
func (l *lane) judgeCount(op *operator, arrived time.Time) {
	written := l.workload.values
	if written == (values{"0"}) && l.workload.annotation == "" {
		l.fail(originalLost, "the workload was put to sleep while no annotation held its count")
	}
	l.justify(op, arrived, written, func(d demand, _ values) bool {
		switch {
		case l.ungoverned.After(op.started) && l.counts.Has(written):
			return true
		case d == free: // the user may have moved the bounds since, which the workload's version does not show
			return slices.ContainsFunc(l.ever.UnsortedList(), func(v values) bool { return v[0] == written[0] })
		}
		return d.String() == written[0]
	})
}

// justify fails unless the write is the answer for some time that the operator's clock has shown since its last write.
func (l *lane) justify(op *operator, arrived time.Time, written values, explains func(demand, values) bool) {
	m, originals := l.mindOf(op), l.originals
	if l.rivalled(op) { // an edge costs one request, so it may act on a record that has been replaced, as long as that heals
		originals = l.ever
	}
	if arrived.Before(m.decided) { // it gave up on this request, which a later one has overtaken
		m = &mind{oldest: l.viewAt(op.started), decided: op.started}
	}
	demands := l.demands(m.oldest, l.clock.readings(m.decided, arrived))
	var views []view
	for d, v := range demands {
		if slices.ContainsFunc(originals.UnsortedList(), func(o values) bool { return explains(d, o) }) {
			views = append(views, v)
		}
	}
	if len(views) == 0 {
		kind := earlyWrite
		if l.ever.Has(written) && !originals.Has(written) {
			kind = originalLost
		}
		l.fail(kind, "%v was written; the demands were %v (-1 is none), and the originals %v", written, slices.Sorted(maps.Keys(demands)), l.originals.UnsortedList())
		return
	}
	m.oldest, m.decided = views[0], arrived
	for _, v := range views {
		m.oldest = m.oldest.oldest(v)
	}
}

// judgeOverride checks an operator's write to the Override, which may only mark one that has run out as done.
func (l *lane) judgeOverride(op *operator, arrived time.Time) {
	for _, w := range l.override.last().windows {
		if slices.MaxFunc(l.clock.readings(op.started, arrived), time.Time.Compare).Before(w.until) {
			l.fail(earlyWrite, "the Override was ended before %s", w.until.Format(time.TimeOnly))
		}
	}
	l.override.add()
}
