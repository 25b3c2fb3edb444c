package calendar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"
)

// byUID groups the components of each event. One without a UID stands alone, as does one that METHOD:ADD adds to a series.
func byUID(components []component) [][]component {
	type key struct {
		uid   string
		alone *ical.ComponentBase
	}
	return lo.PartitionBy(components, func(c component) key {
		if uid := c.text(ical.ComponentPropertyUniqueId); uid != "" && c.method != ical.MethodAdd {
			return key{uid: uid}
		}
		return key{alone: c.ComponentBase}
	})
}

// revision orders the components that describe one event, or one occurrence of it (RFC 5546, 2.1.5).
type revision struct {
	sequence        int
	stamp, modified string // in UTC, so they sort as text
}

func (c component) revision() revision {
	sequence, _ := strconv.Atoi(c.text(ical.ComponentPropertySequence))
	return revision{max(sequence, 0), c.text(ical.ComponentPropertyDtstamp), c.text(ical.ComponentPropertyLastModified)}
}

func (r revision) compare(other revision) int {
	return cmp.Or(cmp.Compare(r.sequence, other.sequence), strings.Compare(r.stamp, other.stamp), strings.Compare(r.modified, other.modified))
}

// latest returns the components that no later revision replaces. Some feeds give all their events one UID, so within
// a SEQUENCE only a component of the same name or the same start is a revision.
func latest(components []component) []component {
	if len(components) < 2 {
		return components
	}
	revisions := lo.Map(components, func(c component, _ int) revision { return c.revision() })
	byName, byStart := map[string]revision{}, map[string]revision{}
	for i, c := range components {
		name, start := c.name(), c.text(ical.ComponentPropertyDtStart)
		byName[name], byStart[start] = revisions[i].orLater(byName[name]), revisions[i].orLater(byStart[start])
	}
	sequence := slices.MaxFunc(revisions, revision.compare).sequence
	return lo.Filter(components, func(c component, i int) bool {
		r := revisions[i]
		return r.sequence == sequence && r == byName[c.name()] && r == byStart[c.text(ical.ComponentPropertyDtStart)]
	})
}

func (r revision) orLater(other revision) revision { return lo.Ternary(other.compare(r) > 0, other, r) }

// withoutCancelled drops the cancelled components of one revision, and those that start when one of them does.
func withoutCancelled(components []component) []component {
	cancelled := map[string]bool{}
	for _, c := range components {
		if c.cancelled() {
			cancelled[c.text(ical.ComponentPropertyDtStart)] = true
		}
	}
	return lo.Reject(components, func(c component, _ int) bool {
		return cancelled[""] || cancelled[c.text(ical.ComponentPropertyDtStart)]
	})
}

// instance is a component with a RECURRENCE-ID. It stands for one occurrence of the series that has its UID.
type instance struct {
	component
	id       *ical.IANAProperty
	name     string
	sequence int
	// kept is false if it is cancelled, or if include or exclude drop it.
	kept bool
}

// changesFuture reports whether the later occurrences change as this one does.
func (i instance) changesFuture() bool {
	return strings.EqualFold(parameter(i.id, "RANGE"), "THISANDFUTURE")
}

// latestInstances returns one instance for each occurrence, however its RECURRENCE-ID is written. Of several that tie, it is the last.
func (b *builder) latestInstances(components []component, series component) []instance {
	start, noStart := readStart(series)
	type key struct {
		start      int64
		unreadable *ical.IANAProperty
	}
	occurrences := lo.PartitionBy(components, func(c component) key {
		p := c.GetProperty(ical.ComponentPropertyRecurrenceId)
		id, err := c.zones.dateTime(p, p.Value)
		if err != nil {
			return key{unreadable: p} // it is refused only if the series is read
		}
		if noStart == nil {
			id = id.inTermsOf(start)
		}
		return key{start: id.resolved().Unix()}
	})
	seriesName := series.name()
	return lo.Map(occurrences, func(revisions []component, _ int) instance {
		c := lo.MaxBy(revisions, func(a, b component) bool { return a.revision().compare(b.revision()) >= 0 })
		name := cmp.Or(c.name(), seriesName)
		return instance{c, c.GetProperty(ical.ComponentPropertyRecurrenceId), name, c.revision().sequence, !c.cancelled() && b.keeps(name)}
	})
}
