package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"
)

// longestRecurring bounds how many years of a series can overlap one instant.
const longestRecurring = 366 * day

// addICS stops at the first event that is refused, so that a bad file costs little and gives a short answer.
func (b *builder) addICS(text string) error {
	components, err := parseICS(text, &b.work)
	if err != nil {
		return err
	}
	for _, revisions := range byUID(components) {
		if err := b.addEvent(revisions); err != nil {
			return err
		}
	}
	return nil
}

// addEvent adds what the components of one UID say: a series, and the instances that replace some of its occurrences.
func (b *builder) addEvent(components []component) error {
	changed, revisions := lo.FilterReject(components, func(c component, _ int) bool { return c.HasProperty(ical.ComponentPropertyRecurrenceId) })
	current := withoutCancelled(latest(revisions))
	if len(current) == 0 && len(revisions) > 0 {
		return nil
	}
	instances := b.latestInstances(changed, lo.LastOr(current, component{ComponentBase: &ical.ComponentBase{}}))
	var sets []*recurrenceSet
	for _, c := range current {
		set, err := b.addRecurrenceSet(c, instances)
		if err != nil {
			return aboutEvent(err, c, c.name())
		}
		sets = append(sets, set)
	}
	sets = lo.Compact(sets)
	for _, i := range instances {
		if err := b.addInstance(i, sets); err != nil {
			return aboutEvent(err, i.component, i.name)
		}
	}
	return nil
}

func aboutEvent(err error, c component, name string) error {
	if errors.Is(err, errTooManyEvents) {
		return errTooManyEvents // it is about the file, not this event
	}
	return fmt.Errorf("event %.64q: %w", cmp.Or(name, c.text(ical.ComponentPropertyUniqueId)), err)
}

// addRecurrenceSet adds the occurrences that no instance replaces. The set is nil if include or exclude left it unread.
func (b *builder) addRecurrenceSet(c component, instances []instance) (*recurrenceSet, error) {
	kept := b.keeps(c.name())
	if !kept && !slices.ContainsFunc(instances, func(i instance) bool { return i.kept }) {
		return nil, nil
	}
	if !b.work.spend(8 * len(instances)) {
		return nil, errTooManyEvents
	}
	set, err := readRecurrenceSet(c, &b.work)
	if !kept && !slices.ContainsFunc(instances, func(i instance) bool { return i.kept && i.changesFuture() }) {
		return set, nil // none of its own occurrences is wanted, so it need not be valid
	}
	if err != nil {
		return nil, err
	}
	ranges, err := set.ranges(instances, kept)
	if err != nil {
		return nil, err
	}
	if !b.work.spend((len(ranges) - 1) * (len(set.dates) + 100*len(set.rules))) {
		return nil, errTooManyEvents
	}
	for _, r := range ranges {
		if err := b.addRange(r); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (b *builder) addRange(r seriesRange) error {
	b.hasZones = b.hasZones || r.start.zone != nil
	for _, date := range r.set.dates {
		b.oneOff = r.appendDate(b.oneOff, date)
	}
	for _, rule := range r.set.rules {
		if r.length.Nominal() > longestRecurring {
			return errors.New("it recurs and lasts over 366 days; end its first occurrence with DTEND, and the series with UNTIL")
		}
		if b.perYear += rule.perYear; b.perYear > maxPerYear {
			return errTooManyEvents
		}
		b.addSeries(r.series(rule), r.length.Nominal())
	}
	return nil
}

// addInstance adds one occurrence, unless its series has dropped it. Exporters copy the series' rules and dates into
// an instance, so those are not read.
func (b *builder) addInstance(i instance, sets []*recurrenceSet) error {
	if !i.kept {
		return nil
	}
	dropped := false
	for _, set := range sets {
		var err error
		if dropped, err = set.hasDropped(i, &b.work); err != nil {
			return err
		} else if !dropped {
			break
		}
	}
	if dropped {
		return nil
	}
	e, err := readEvent(i.component, i.name)
	if err != nil {
		return err
	}
	b.hasZones = b.hasZones || e.start.zone != nil
	b.oneOff = e.appendAt(b.oneOff, e.start.wall)
	return nil
}
