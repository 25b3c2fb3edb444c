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
	knowledge   map[*operator]*knowledge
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

// knowledge bounds what one operator may believe of one target. Neither its watches nor its own work run backwards.
type knowledge struct {
	oldest    view
	decided   time.Time // its next write is decided after this
	overtaken bool      // another has written to the target during its life
}

func (tg *target) knowledgeOf(op *operator) *knowledge {
	if tg.knowledge[op] == nil {
		tg.knowledge[op] = &knowledge{oldest: tg.viewAt(op.started), decided: op.started}
	}
	return tg.knowledge[op]
}

// overtakeOthers notes an operator's write in the knowledge of each other that has begun to read, and may not hear of it in time.
func (tg *target) overtakeOthers(writer *operator) {
	for _, op := range tg.operatorsSince(time.Now()) {
		if op != writer && op.reading.Load() {
			tg.knowledgeOf(op).overtaken = true
		}
	}
}

func (tg *target) overtaken(op *operator) bool { return tg.knowledgeOf(op).overtaken }

func (tg *target) declared(v values) {
	tg.ever.Insert(v)
	tg.fallbacks.Insert(v)
	tg.originals, tg.userVersion, tg.scaling = sets.New(v), tg.live.version, nil
}

// beginScaling describes the moment before a write through /scale.
func (tg *target) beginScaling(v values) *scaling {
	s := &scaling{at: time.Now(), value: v, before: tg.originals, nextHold: tg.record.nextHold}
	s.wasHeld = tg.record.held && tg.record.uid == tg.live.uid && tg.record.applied == tg.live.values && !tg.ever.Has(tg.live.values)
	s.wasFree = !tg.record.held && tg.originals.Has(tg.live.values) && tg.demand(tg.viewAt(s.at), tg.clock.now()) == free
	return s
}

func (tg *target) scaled(s *scaling) {
	tg.ever.Insert(s.value)
	tg.fallbacks.Insert(s.value)
	tg.originals, tg.userVersion, tg.scaling = tg.fallbacks.Clone(), tg.live.version, s
}

// seen notes that an operator has shown that it knows the user's last write, by recording or overwriting it.
// Only one original is right after a write through /scale if the field was free and no recorded hold has come due
// since, or if it was held and has been ever since.
func (tg *target) seen(op *operator, overwritten bool) {
	if s := tg.scaling; s != nil && !slices.ContainsFunc(tg.operatorsSince(s.at), tg.overtaken) {
		since := tg.clock.readings(s.at, time.Now())
		_, everFree := tg.demands(tg.knowledgeOf(op).oldest.oldest(tg.viewAt(s.at)), since)[free]
		latest := slices.MaxFunc(slices.Concat(since, tg.clock.readings(op.started, time.Now())), time.Time.Compare)
		switch {
		case s.wasFree && latest.Before(s.nextHold):
			tg.originals, tg.scaling = sets.New(s.value), nil
			tg.counters.add("user: scale, of which surely an original")
		case s.wasHeld && !everFree && overwritten:
			tg.originals = s.before
			tg.counters.add("user: scale, of which surely not an original")
		}
	}
	if overwritten {
		tg.scaling = nil
	}
	tg.fallbacks = tg.originals.Clone()
}

// judgeRecord checks a record that an operator has just stored or deleted.
func (tg *target) judgeRecord(op *operator) {
	r := tg.record
	if s := tg.scaling; s != nil && r.version < tg.userVersion { // what an operator wrote without knowing of it
		s.wasFree = s.wasFree && !r.held
		s.nextHold = slices.MinFunc([]time.Time{s.nextHold, r.nextHold}, time.Time.Compare)
	}
	if !r.exists && r.count == (values{}) {
		tg.leaveCount()
	}
	acceptable := tg.ever
	if r.version >= tg.userVersion {
		tg.seen(op, false)
		acceptable = tg.originals
	}
	switch {
	case r.exists && !acceptable.Has(r.original):
		tg.fail(originalLost, "the record has the original %v, want one of %v", r.original, tg.originals.UnsortedList())
	case r.budgets != "" && r.budgets != ownBudgets:
		tg.fail(originalLost, "the record has the original budgets %s", r.budgets)
	case r.count != values{} && !tg.counts.Has(r.count):
		tg.fail(originalLost, "the record has the workload's original count %v, which no user wrote", r.count)
	}
}

// judgeAnnotation checks the originals on an object that an operator has just written. That write is on condition of the
// object's version, so unlike a record it can never be behind.
func (tg *target) judgeAnnotation() {
	var annotation struct {
		Fields map[string]struct{ Original json.RawMessage }
	}
	if err := json.Unmarshal([]byte(tg.live.annotation), &annotation); err != nil {
		tg.fail(originalLost, "%v was written beside the annotation %q", tg.live.values, tg.live.annotation)
	}
	var original values
	for i, f := range tg.kind.fields {
		if text := string(annotation.Fields[f.recorded].Original); text != "null" {
			original[i] = unquote(text)
		}
	}
	if !tg.originals.Has(original) {
		tg.fail(originalLost, "the annotation has the original %v, want one of %v", original, tg.originals.UnsortedList())
	}
}

// leaveCount accepts the count beneath an autoscaler as the workload's own, when its record is closed, its past is erased or the autoscaler goes:
// it is then the autoscaler's to move, and none runs here. But only Tidetable puts an HPA's workload at zero.
func (tg *target) leaveCount() {
	if count := tg.workload.values; count[0] != "0" {
		tg.counts.Insert(count)
	} else if tg.kind != hpa {
		tg.counts.Insert(count, values{"1"}) // an idle workload that a floor wakes is from then on recorded as up
	}
}

// judgeWrite checks what an operator has just written to the object that takes the settings.
func (tg *target) judgeWrite(op *operator, arrived time.Time) {
	tg.seen(op, true)
	written := tg.live.values
	if !tg.originals.Has(written) {
		tg.judgeAnnotation()
	}
	tg.justify(op, arrived, written, func(d demand, original values) bool { return tg.kind.answer(d, original) == written })
}

// judgeCount checks what an operator has just written to the workload beneath an autoscaler: zero for sleep, else the min.
func (tg *target) judgeCount(op *operator, arrived time.Time) {
	written := tg.workload.values
	if written == (values{"0"}) && tg.workload.annotation == "" {
		tg.fail(originalLost, "the workload was put to sleep while no annotation held its count")
	}
	tg.justify(op, arrived, written, func(d demand, _ values) bool {
		switch {
		case tg.ungoverned.After(op.started) && tg.counts.Has(written):
			return true
		case d == free: // the user may have moved the bounds since, which the workload's version does not show
			return slices.ContainsFunc(tg.ever.UnsortedList(), func(v values) bool { return v[0] == written[0] })
		}
		return d.String() == written[0]
	})
}

// justify fails unless the write is the answer for some time that the operator's clock has shown since its last write.
func (tg *target) justify(op *operator, arrived time.Time, written values, explains func(demand, values) bool) {
	m, originals := tg.knowledgeOf(op), tg.originals
	if tg.overtaken(op) { // an edge costs one request, so it may act on a record that has been replaced, as long as that heals
		originals = tg.ever
	}
	if arrived.Before(m.decided) { // it gave up on this request, which a later one has overtaken
		m = &knowledge{oldest: tg.viewAt(op.started), decided: op.started}
	}
	demands := tg.demands(m.oldest, tg.clock.readings(m.decided, arrived))
	var views []view
	for d, v := range demands {
		if slices.ContainsFunc(originals.UnsortedList(), func(o values) bool { return explains(d, o) }) {
			views = append(views, v)
		}
	}
	if len(views) == 0 {
		failure := earlyWrite
		if tg.ever.Has(written) && !originals.Has(written) {
			failure = originalLost
		}
		tg.fail(failure, "%v was written; the demands were %v (-1 is none), and the originals %v", written, slices.Sorted(maps.Keys(demands)), tg.originals.UnsortedList())
		return
	}
	m.oldest, m.decided = views[0], arrived
	for _, v := range views {
		m.oldest = m.oldest.oldest(v)
	}
}

// judgeOverride checks an operator's write to the Override, which may only mark one that has run out as done.
func (tg *target) judgeOverride(op *operator, arrived time.Time) {
	for _, w := range tg.override.last().windows {
		if slices.MaxFunc(tg.clock.readings(op.started, arrived), time.Time.Compare).Before(w.until) {
			tg.fail(earlyWrite, "the Override was ended before %s", w.until.Format(time.TimeOnly))
		}
	}
	tg.override.add()
}
