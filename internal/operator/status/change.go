package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/ledger"
	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/internal/engine/source"
	"tidetable.dev/tidetable/internal/operator/events"
	"tidetable.dev/tidetable/internal/operator/queue"
)

// maxChanges bounds what waits for a status that cannot be written.
const maxChanges = 256

// Change is a change of a target that was written or failed. In a Summary it stands for all the targets of one edge.
type Change struct {
	ledger.Change
	// Target is the last of them, and RecordNamespace is where its record is.
	Target          object.Ref
	RecordNamespace string
	// At is when it was written or failed.
	At      time.Time
	Failure string

	targets, raised int32
	// others are a few of the targets before the last.
	others []object.Ref
	// crowded is true if many targets were written at the same time.
	crowded bool
}

// crowd is the most targets of one edge that may each cause an Event.
const crowd = 100

// burst counts the writes that follow each other closely.
type burst struct {
	writes int
	last   time.Time
}

func (b *burst) add(now time.Time) {
	if now.Sub(b.last).Abs() > 5*time.Second {
		b.writes = 0
	}
	b.writes, b.last = b.writes+1, now
}

// bySource gives each source whose rules caused the change a copy with those causes. Without causes, all sources get one.
func (c Change) bySource(sources []*source.Source) map[source.Key]Change {
	copies, causes := map[source.Key]Change{}, c.Causes
	c.Causes, c.targets, c.raised = nil, 1, lo.Ternary[int32](c.Raises && c.Failure == "", 1, 0)
	for _, id := range causes {
		key, own := source.ParseID(c.RecordNamespace, id), c
		own.Causes = append(copies[key].Causes, id)
		copies[key] = own
	}
	if len(causes) == 0 {
		for _, s := range sources {
			copies[s.Key] = c
		}
	}
	return copies
}

// addChange merges one target's change with those of other targets at the same edge, or after the same edit.
func addChange(changes []Change, c Change) []Change {
	i := slices.IndexFunc(changes, func(o Change) bool {
		sameEdge := o.Due.Equal(c.Due) || !o.Planned && !c.Planned && o.Target != c.Target
		return sameEdge && o.Revert == c.Revert && (o.Failure == "") == (c.Failure == "") && slices.Equal(o.Causes, c.Causes)
	})
	switch {
	case i < 0:
		return append(changes[max(0, len(changes)-maxChanges):], c)
	case c.At.After(changes[i].At):
		c.Due, c.targets, c.raised = queue.Earliest(c.Due, changes[i].Due), changes[i].targets+1, changes[i].raised+c.raised
		c.others = addOther(changes[i].others, changes[i].Target)
		changes[i] = c
	default:
		changes[i].others = addOther(changes[i].others, c.Target)
		changes[i].targets, changes[i].raised = changes[i].targets+1, changes[i].raised+c.raised
	}
	return changes
}

func addOther(others []object.Ref, target object.Ref) []object.Ref {
	const named = 9
	return append(others[:min(len(others), named-1)], target)
}

// PrependTo adds the change to a rule's history, or to its first entry if that is of the same edge.
func (c Change) PrependTo(history []v1alpha1.Change) []v1alpha1.Change {
	micro := func(t time.Time) metav1.MicroTime { return metav1.NewMicroTime(t.Truncate(time.Microsecond)) }
	entry := v1alpha1.Change{
		ScheduledTime: micro(c.Due), ActualTime: micro(c.At),
		Target: c.Target.Qualified(), Targets: c.targets, Raised: c.raised, Values: c.Values, Error: shorten(c.Failure, longestMessage), DryRun: c.DryRun,
	}
	if len(history) > 0 && history[0].ScheduledTime.Equal(&entry.ScheduledTime) {
		targets, raised := entry.Targets+max(history[0].Targets, 1), entry.Raised+history[0].Raised
		if entry.ActualTime.Before(&history[0].ActualTime) {
			entry = history[0]
		}
		entry.Targets, entry.Raised, entry.ReadyTime, history = targets, raised, nil, history[1:]
	}
	if entry.Targets == 1 {
		entry.Targets = 0
	}
	return append([]v1alpha1.Change{entry}, history...)
}

// subject names the targets, as many as an Event has room for.
func (c Change) subject() string {
	names := lo.Map(append(slices.Clone(c.others), c.Target), func(target object.Ref, _ int) string { return target.Qualified() })
	slices.Sort(names)
	if more := int(c.targets) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// Event tells an object of the change: one of its sources, or its target.
func (c Change) Event(regarding corev1.ObjectReference) events.Event {
	event := events.Event{Object: regarding, Warning: true}
	because := cmp.Or(strings.Join(c.Because, ", "), "its original")
	switch {
	case c.Failure != "":
		event.Reason, event.Message = "WriteFailed", c.Failure
	case c.Revert:
		// The API server keeps no field manager for a write through /scale of a count that has no owner.
		writer := lo.Ternary(c.Manager == "", "A write through /scale, such as kubectl scale,", "The field manager "+c.Manager)
		event.Reason, event.Message = "Reverted", fmt.Sprintf("%s changed %s to %s; it is back at %s (%s)", writer, c.subject(), c.From, c.Values, because)
	case c.targets > 1: // their values may differ
		event.Warning, event.Reason, event.Message = false, "Scaled", fmt.Sprintf("Set %s: %s", Targets(c.targets), c.subject())
	default:
		event.Warning, event.Reason, event.Message = false, "Scaled", fmt.Sprintf("Set %s from %s to %s (%s)", c.subject(), c.From, c.Values, because)
	}
	return event
}
