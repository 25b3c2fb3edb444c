package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/kinds"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/engine/target"
)

var deployment, hpa = kinds.Builtin.Named("Deployment"), kinds.Builtin.Named("HorizontalPodAutoscaler")

// A fault is something that happens between two steps of the protocol.
type fault int

const (
	crash       fault = iota // the process dies, and another starts at once
	outage                   // it dies, and nothing runs until the next hour of the script
	lostReply                // the request fails, whether or not it took effect
	staleObject              // the cache shows the objects as they were a few writes ago
	staleRecord              // it dies, and its successor starts from an old record
	scaled                   // someone writes through /scale
	declared                 // someone declares a new value
	restored                 // everything comes back from a backup, with new UIDs and managers
	lostRecord               // the process dies, and the record is deleted
	undone                   // `rollout undo` brings back an old annotation, or none, while no webhook runs
	admitted                 // a deploy goes through the webhook, which puts a new original in the annotation
	faultKinds
)

var faultNames = [...]string{"crash", "outage", "lostReply", "staleObject", "staleRecord", "scaled", "declared", "restored", "lostRecord", "undone", "admitted"}

func (f fault) String() string { return faultNames[f] }

var (
	errDied = errors.New("died")
	errLost = errors.New("connection reset")
	day     = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	key     = object.Ref{GroupKind: deployment.GroupKind(), Namespace: "shop", Name: "web"}
)

// The script: ten replicas at 09:00, none at 12:00, the original at 17:00, ten the next day, and then no Schedule.
var script = []struct {
	hour  time.Duration
	value string // "" where the original is due
}{{8, ""}, {9, "10"}, {12, "0"}, {17, ""}, {33, "10"}, {34, ""}}

// sim is an API server with one target, and an operator that can be stopped before and after each request.
type sim struct {
	t        *testing.T
	faults   map[int]fault
	point    int
	phase    int
	schedule *source.Source

	version    int
	objects    []map[object.Ref]*object.Object // every state, the live one last
	records    []*v1alpha1.ScheduledTarget     // the same; nil where there was none
	seen       int                             // the state that a lagging cache shows, or -1
	watched    *object.Object                  // the object whose first field the oracle follows
	originals  []string                        // the values that may rightly be its original
	overwrote  bool                            // whether a value of Tidetable's is in its place
	users      int
	entry      *ledger.Entry
	dead, down bool
}

func newSim(t *testing.T, schedule *source.Source, withHPA bool, faults map[int]fault) *sim {
	s := &sim{t: t, faults: faults, schedule: schedule, seen: -1, originals: []string{"2"}, records: []*v1alpha1.ScheduledTarget{nil}, dead: true}
	s.objects = []map[object.Ref]*object.Object{{}}
	create := func(kind *object.Kind, scaleTarget *v1alpha1.ObjectRef, fields ...object.Field) {
		s.watched = &object.Object{Kind: kind, Shape: kind.Shape, Namespace: key.Namespace, Name: key.Name, UID: "first", ScaleTarget: scaleTarget, Fields: fields}
		s.put(*s.watched)
	}
	declare := func(name, value string) object.Field {
		return object.Field{Name: name, Value: value, Writer: object.Declarer}
	}
	create(deployment, nil, declare("replicas", "2"))
	if withHPA {
		create(hpa, new(s.watched.ObjectRef()), declare("minReplicas", "2"), declare("maxReplicas", "900"))
	}
	return s
}

func (s *sim) live() map[object.Ref]*object.Object { return s.objects[len(s.objects)-1] }
func (s *sim) record() *v1alpha1.ScheduledTarget   { return s.records[len(s.records)-1] }
func (s *sim) value() string                       { return s.live()[s.watched.Ref()].Fields[0].Value }

func (s *sim) nextVersion() string {
	s.version++
	return strconv.Itoa(s.version)
}

func (s *sim) put(o object.Object) {
	o.ResourceVersion, o.Generation, o.RepairedManagedFields = s.nextVersion(), o.Generation+1, nil
	owned := func(f object.Field) bool {
		return f.Writer == object.Tidetable || f.Writer != object.Nobody && o.Kind == deployment && o.Annotation.Text != ""
	}
	if o.Annotation.Foreign || slices.ContainsFunc(o.Fields, owned) {
		o.RepairedManagedFields = []metav1.ManagedFieldsEntry{}
	}
	next := maps.Clone(s.live())
	next[o.Ref()] = &o
	s.objects = append(s.objects, next)
}

func (s *sim) storedOriginal() string {
	if s.record() == nil {
		return ""
	}
	return target.Records(s.record().Spec.Objects).Originals(s.watched)[0].Value
}

// foreign is someone else's write of a value that was never seen before.
func (s *sim) foreign(ref object.Ref, writer object.Writer) string {
	s.users++
	o := *s.live()[ref]
	o.Fields = slices.Clone(o.Fields)
	if writer == object.Scaler && o.Fields[0].Writer == object.Nobody { // /scale keeps no track of a field without an owner
		writer = object.Nobody
	}
	o.Fields[0].Value, o.Fields[0].Writer = strconv.Itoa(2+s.users), writer
	s.put(o)
	return o.Fields[0].Value
}

func (s *sim) scale() {
	if s.watched.Ref() != key {
		s.foreign(key, object.Scaler) // an HPA's own business
		return
	}
	// An original that was declared, and is overwritten before it is stored, cannot be known.
	if stored := s.storedOriginal(); stored != "" && !slices.Contains(s.originals, stored) {
		s.originals = append(s.originals, stored)
	}
	lost := s.record() == nil && s.live()[key].Annotation.Text != ""
	unheld := s.record() == nil && !lost || !lost && script[s.phase].value == "" && !slices.ContainsFunc(s.record().Spec.Objects[0].Fields, func(f v1alpha1.FieldRecord) bool {
		return f.Held || slices.ContainsFunc(f.Announced, func(a v1alpha1.Announcement) bool { return a.Held && !a.NotBefore.After(s.Now()) })
	})
	switch value := s.foreign(key, object.Scaler); {
	case s.overwrote: // never an original
	case unheld:
		s.originals = []string{value}
	default: // between a write and its record, nobody can tell
		s.originals = append(s.originals, value)
	}
}

func (s *sim) restore() {
	uid := "restored-" + s.nextVersion()
	for _, o := range s.live() {
		restored := *o
		restored.UID, restored.Generation, restored.Fields = uid, 0, slices.Clone(o.Fields)
		for i := range restored.Fields {
			restored.Fields[i].Writer = object.Declarer
		}
		restored.Annotation.Foreign, restored.Annotation.WithoutFields = restored.Annotation.Text != "", false
		s.put(restored)
	}
	if s.live()[s.watched.Ref()].Fields[0].Value == strconv.Itoa(2+s.users) { // a scale that a backup caught looks declared
		s.originals = append(s.originals, s.value())
	}
	if record := s.record().DeepCopy(); record != nil {
		record.ResourceVersion = s.nextVersion()
		s.records = append(s.records, record)
	}
}

// admit leaves alone, as the webhook does, an object that shows a write which the operator has not accounted for.
func (s *sim) admit() {
	o := *s.live()[s.watched.Ref()]
	field := o.Fields[0]
	original := o.Annotation.Originals[field.Name]
	if o.Annotation.Text == "" || o.Annotation.Foreign || o.RepairedManagedFields != nil || !original.Holds(field.Value) && string(original.Value) != field.Value {
		return
	}
	s.users++
	declared, spelling := strconv.Itoa(2+s.users), `%q:{"original":%s`
	text := strings.Replace(o.Annotation.Text, fmt.Sprintf(spelling, field.Name, original.Value), fmt.Sprintf(spelling, field.Name, declared), 1)
	o.Annotation = object.Patch{Object: &o, Annotation: &text}.Result("").Annotation
	if !original.Holds(field.Value) {
		o.Fields = o.Fields.With(object.Field{Name: field.Name, Value: declared})
	}
	s.originals = []string{declared}
	s.put(o)
}

func (s *sim) undo() {
	o := *s.live()[key]
	o.Annotation = s.objects[max(len(s.objects)-6, len(s.live()))][key].Annotation
	if o.Annotation.Text != s.live()[key].Annotation.Text {
		o.Annotation.Foreign, o.Annotation.WithoutFields = o.Annotation.Text != "", o.Annotation.Text != ""
		s.put(o)
	}
}

// loseRecord leaves only the annotation, which does not say whether a count was held when someone scaled it.
func (s *sim) loseRecord() {
	if s.records = append(s.records, nil); s.value() == strconv.Itoa(2+s.users) {
		s.originals = append(s.originals, s.value())
	}
}

// step is a point between two steps of the protocol.
func (s *sim) step() error {
	s.point++
	f, ok := s.faults[s.point]
	switch {
	case !ok:
	case f == lostReply:
		return errLost
	case f == staleObject:
		s.seen = max(len(s.objects)-3, len(s.live()))
	case f == scaled:
		s.scale()
	case f == declared:
		s.originals = []string{s.foreign(s.watched.Ref(), object.Declarer)}
		s.overwrote = s.overwrote && script[s.phase].value != ""
	case f == admitted:
		s.admit()
	case f == undone:
		s.undo()
	case f == staleRecord:
		s.entry = ledger.Open(key, s.records[max(0, len(s.records)-3)])
		return errDied
	default:
		switch f {
		case restored:
			s.restore()
		case lostRecord:
			s.loseRecord()
		}
		s.dead, s.down, s.seen = true, f == outage, -1
		return errDied
	}
	return nil
}

func (s *sim) request(effect func() error) error {
	if err := s.step(); err != nil {
		return err
	}
	result := effect()
	if err := s.step(); err != nil {
		return err
	}
	return result
}

func (s *sim) Now() time.Time { return day.Add(script[s.phase].hour * time.Hour) }

func (s *sim) Observe(key object.Ref, record *v1alpha1.ScheduledTargetSpec) ledger.Observed {
	inventory, objects := target.NewInventory(kinds.Builtin, "tidetable-system"), s.live()
	if s.seen >= 0 {
		objects = s.objects[s.seen]
	}
	for _, o := range objects {
		inventory.PutObject(o)
	}
	if s.phase < len(script)-1 {
		inventory.PutSource(s.schedule)
	}
	return ledger.Observe(inventory, key, record)
}

var conflict = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("changed"))

func (s *sim) Patch(_ context.Context, patch object.Patch) error {
	return s.request(func() error {
		o := s.live()[patch.Object.Ref()]
		if o.ResourceVersion != patch.Object.ResourceVersion {
			return conflict
		}
		s.seen = -1
		after := *patch.Result("")
		after.Generation--
		if patch.ManagedFields != nil { // which is no change of the spec
			after.Generation--
			after.Fields, after.Annotation = slices.Clone(after.Fields), object.Patch{Object: &after, Annotation: &after.Annotation.Text}.Result("").Annotation
			for i := range after.Fields {
				after.Fields[i].Writer = object.Nobody
			}
		}
		if s.put(after); o.Ref() != s.watched.Ref() || o.Fields[0].Value == s.value() {
			return nil
		}
		holds := s.value() == "10" || s.value() == "0"
		if s.overwrote = holds; holds && s.value() != script[s.phase].value {
			s.t.Fatalf("%v: wrote %s at %v", s.faults, s.value(), s.Now())
		}
		if annotated := string(after.Annotation.Originals[o.Fields[0].Name].Value); holds && !slices.Contains(s.originals, annotated) {
			s.t.Fatalf("%v: overwrote the original, one of %v, while the annotation says %q", s.faults, s.originals, annotated)
		}
		return nil
	})
}

func (s *sim) Refresh(context.Context, *object.Object) error {
	err := s.request(func() error { return nil })
	if err == nil {
		s.seen = -1
	}
	return err
}

func (s *sim) replace(expected, next *v1alpha1.ScheduledTarget) error {
	return s.request(func() error {
		current := ""
		if s.record() != nil {
			current = s.record().ResourceVersion
		}
		if current != expected.ResourceVersion {
			return conflict
		}
		if next != nil {
			next.ResourceVersion = s.nextVersion()
		}
		s.records = append(s.records, next.DeepCopy())
		return nil
	})
}

func (s *sim) PutRecord(_ context.Context, r *v1alpha1.ScheduledTarget) error { return s.replace(r, r) }
func (s *sim) DeleteRecord(_ context.Context, r *v1alpha1.ScheduledTarget) error {
	return s.replace(r, nil)
}

func (s *sim) GetRecord(context.Context, string, string) (record *v1alpha1.ScheduledTarget, err error) {
	err = s.request(func() error {
		record = s.record().DeepCopy()
		return nil
	})
	return record, err
}

// converge runs the operator until a whole pass makes no request.
func (s *sim) converge() {
	for range 20 {
		if s.dead {
			s.entry, s.dead = ledger.Open(key, s.record().DeepCopy()), false
		}
		before, lagging := s.point, s.seen >= 0
		out, err := s.entry.Apply(s.t.Context(), s)
		if err == nil {
			out, err = s.entry.ApplyAndAnnotate(s.t.Context(), s)
		}
		if err == nil {
			_, err = s.entry.SaveRecord(s.t.Context(), s, &out)
		}
		if err != nil && !errors.Is(err, errDied) && !errors.Is(err, errLost) {
			s.t.Fatalf("%v: %v", s.faults, err)
		}
		if s.seen = -1; s.down {
			return
		}
		if s.point == before && !lagging {
			if s.entry.Stored() == nil && s.record() == nil || s.entry.Stored() != nil && s.record() != nil && s.entry.Stored().ResourceVersion == s.record().ResourceVersion {
				return
			}
			s.entry.SetStored(s.record().DeepCopy()) // the watch catches up
		}
	}
	s.t.Fatalf("%v: no rest", s.faults)
}

// run plays the script, and returns how many points it had.
func (s *sim) run() int {
	for s.phase = range script {
		s.down = false
		if _ = s.step(); !s.down {
			s.converge()
		}
		if want := script[s.phase].value; !s.down && want != "" && s.watched.Ref() == key && s.value() != want {
			s.t.Fatalf("%v: %s replicas at %v, want %s", s.faults, s.value(), s.Now(), want)
		}
	}
	points := s.point
	for s.down {
		s.down = false
		s.converge()
	}
	for _, o := range s.live() {
		if o.Marked() {
			s.t.Fatalf("%v: %s still carries something of Tidetable's: %+v", s.faults, o.Ref(), o)
		}
	}
	if count := s.live()[key].Fields[0].Value; !slices.Contains(s.originals, s.value()) || count == "0" || s.record() != nil {
		s.t.Fatalf("%v: ended at %s with %s replicas and the record %+v; want one of %v", s.faults, s.value(), count, s.record(), s.originals)
	}
	return points
}

func scriptSchedule(t *testing.T) *source.Source {
	rule := func(during string, set v1alpha1.Settings) v1alpha1.Rule {
		return v1alpha1.Rule{Name: during, When: &v1alpha1.Window{Span: v1alpha1.Span{During: during}}, Set: set}
	}
	schedule := source.CompileSchedule(source.Key{Kind: "Schedule", Namespace: key.Namespace, Name: "office"}, &v1alpha1.ScheduleSpec{
		Target: v1alpha1.Target{Kind: key.Kind, Name: key.Name},
		Rules:  []v1alpha1.Rule{rule("09:00-12:00", v1alpha1.Settings{Min: new(int32(10))}), rule("12:00-17:00", v1alpha1.Settings{Replicas: new(int32(0))})},
	}, source.Env{Now: day, Kinds: kinds.Builtin})
	if err := schedule.Problems.Err(); err != nil {
		t.Fatal(err)
	}
	return schedule
}

// losesBoth reports whether the faults undo the annotation while the record is gone or behind, so that nothing tells the original.
func losesBoth(faults map[int]fault) bool {
	all := slices.Collect(maps.Values(faults))
	return slices.Contains(all, undone) && slices.ContainsFunc(all, func(f fault) bool { return f == lostRecord || f == staleRecord || f == admitted })
}

// TestNoOriginalIsLost plays the script with every fault at every point, and with every pair of them nearby unless -short is given.
func TestNoOriginalIsLost(t *testing.T) {
	const nearby = 6
	together := 2
	if testing.Short() {
		together = 1
	}
	schedule := scriptSchedule(t)
	for _, withHPA := range []bool{false, true} {
		t.Run(fmt.Sprint("HPA=", withHPA), func(t *testing.T) {
			runs := 0
			var explore func(faults map[int]fault, after int)
			explore = func(faults map[int]fault, after int) {
				runs++
				points := newSim(t, schedule, withHPA, faults).run()
				for point := after + 1; point <= points && len(faults) < together && (after == 0 || point <= after+nearby); point++ {
					for f := range faultKinds {
						more := maps.Clone(faults)
						if more[point] = f; losesBoth(more) {
							continue
						}
						explore(more, point)
					}
				}
			}
			explore(map[int]fault{}, 0)
			t.Logf("%d runs", runs)
		})
	}
}

func TestAnEdgeCostsOneRequest(t *testing.T) {
	s := newSim(t, scriptSchedule(t), false, nil)
	s.converge()
	for s.phase = 1; s.phase < len(script)-1; s.phase++ { // with no bookkeeping between them
		before := s.point
		out, err := s.entry.Apply(t.Context(), s)
		if requests := (s.point - before) / 2; err != nil || requests != 1 || !out.Change.Planned || !out.Change.Due.Equal(s.Now()) {
			t.Fatalf("at %v: %d requests, change %+v, error %v", s.Now(), requests, out.Change, err)
		}
	}
}

func TestTheSameValueTwiceWithoutBookkeeping(t *testing.T) {
	s := newSim(t, scriptSchedule(t), true, nil)
	s.phase = 1
	s.converge()
	s.record().Spec.Objects[0].Fields[0].Announced = nil // as if the next window came with an edit
	s.entry = ledger.Open(key, s.record().DeepCopy())
	for _, s.phase = range []int{3, 4, 4} {
		if _, err := s.entry.Apply(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	if s.converge(); s.storedOriginal() != "2" {
		t.Errorf("the original became %s", s.storedOriginal())
	}
}

func TestAResumedOperatorKeepsItsSuccessorsRelease(t *testing.T) {
	s := newSim(t, scriptSchedule(t), false, nil)
	s.phase = 1
	s.converge()
	paused := s.entry
	s.originals, s.dead = []string{s.foreign(key, object.Declarer)}, true
	s.converge()
	s.phase = len(script) - 1
	s.converge()

	s.entry = paused
	paused.MarkStale()
	if s.converge(); s.value() != s.originals[0] || s.record() != nil {
		t.Errorf("ended at %s with the record %+v, want %s and none", s.value(), s.record(), s.originals[0])
	}
}

// A write through /scale does not say whose it is, so an operator that lags must not leave one that looks like a person's.
func TestALaggingOperatorsHoldIsNoOriginal(t *testing.T) {
	s := newSim(t, scriptSchedule(t), false, nil)
	s.phase = 2
	s.converge()
	lagging := ledger.Open(key, s.record().DeepCopy())
	for _, step := range []struct {
		entry *ledger.Entry
		phase int
	}{{s.entry, 3}, {lagging, 2}} { // the first gives back, and has yet to record that
		s.phase = step.phase
		if _, err := step.entry.Apply(t.Context(), s); err != nil {
			t.Fatal(err)
		}
	}
	s.phase = 3
	if s.converge(); s.value() != "2" || s.storedOriginal() != "2" {
		t.Errorf("ended at %s with the original %s, want 2", s.value(), s.storedOriginal())
	}
}

// An operator that has yet to hear of a source stores a record without its steps, just as the other one writes.
func TestAnOperatorKnowsItsOwnWriteUnderAnothersRecord(t *testing.T) {
	s := newSim(t, scriptSchedule(t), false, nil)
	s.converge()
	s.phase = 1
	if _, err := s.entry.Apply(t.Context(), s); err != nil {
		t.Fatal(err)
	}
	theirs := s.record().DeepCopy()
	theirs.Spec.Objects[0].Fields[0].Announced = nil
	if err := s.PutRecord(t.Context(), theirs); err != nil {
		t.Fatal(err)
	}
	s.entry.SetStored(theirs)
	if s.converge(); s.storedOriginal() != "2" {
		t.Errorf("the original became %s", s.storedOriginal())
	}
}
