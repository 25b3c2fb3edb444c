package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	ical "github.com/arran4/golang-ical"
)

// longestRecurring bounds how many years of a series can overlap one instant.
const longestRecurring = 366 * day

// addICS stops at the first event that is refused, so that a bad file costs little and gives a short answer.
func (b *builder) addICS(text string) error {
	components, err := parseICS(text)
	if err != nil {
		return err
	}
	// An event with a RECURRENCE-ID replaces one occurrence of the event that has the same UID and none.
	recurring, replaced := map[string]component{}, map[string][]*ical.IANAProperty{}
	for _, c := range components {
		uid := c.text(ical.ComponentPropertyUniqueId)
		if id := c.GetProperty(ical.ComponentPropertyRecurrenceId); id != nil {
			replaced[uid] = append(replaced[uid], id)
		} else {
			recurring[uid] = c
		}
	}
	zones := zones{}
	for _, c := range components {
		uid, name, cancelled := c.text(ical.ComponentPropertyUniqueId), c.name(), c.cancelled()
		skipped := replaced[uid]
		if c.HasProperty(ical.ComponentPropertyRecurrenceId) {
			skipped = nil
			if parent, ok := recurring[uid]; ok && uid != "" {
				if !b.work.spend(len(parent.Properties) / 16) {
					return errTooManyEvents
				}
				cancelled = cancelled || parent.cancelled()
				if name == "" {
					name = parent.name()
				}
			}
		}
		if cancelled || !b.keeps(name) {
			continue
		}
		err := b.addEvent(c, name, skipped, zones)
		if errors.Is(err, errTooManyEvents) {
			return err // it is about the file, not this event
		}
		if err != nil {
			return fmt.Errorf("event %.64q: %w", cmp.Or(name, uid), err)
		}
	}
	return nil
}

func (b *builder) addEvent(c component, name string, replaced []*ical.IANAProperty, zones zones) error {
	if !b.work.spend(8 * len(replaced)) {
		return errTooManyEvents
	}
	e, err := readEvent(c, name, replaced, zones)
	if err != nil {
		return err
	}
	b.hasZones = b.hasZones || e.start.zone != nil
	b.oneOff = e.appendAt(b.oneOff, e.start.wall)
	for _, p := range c.GetProperties(ical.ComponentPropertyRdate) {
		if b.oneOff, err = e.appendDates(b.oneOff, p, zones); err != nil {
			return err
		}
	}
	for _, p := range c.GetProperties(ical.ComponentPropertyRrule) {
		if text := strings.Trim(p.Value, "; \t"); text != "" {
			if err := b.addRecurrence(e, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) addRecurrence(e *event, text string) error {
	if e.length.Nominal() > longestRecurring {
		return errors.New("it recurs and lasts over 366 days; end its first occurrence with DTEND, and the series with UNTIL")
	}
	r, err := parseRecurrence(text, e.start)
	if err != nil {
		return fmt.Errorf("RRULE %.100q: %w", text, err)
	}
	perYear, err := r.analyze(&b.work)
	if err != nil {
		return fmt.Errorf("RRULE %.100q: %w", text, err)
	}
	b.perYear += perYear
	if b.perYear > maxPerYear {
		return errTooManyEvents
	}
	b.addSeries(func(year int) []occurrence {
		var found []occurrence
		dates, _ := r.dates(year)
		for _, date := range dates {
			found = e.appendAt(found, date.Add(r.timeOfDay))
		}
		return found
	}, e.length.Nominal())
	return nil
}
