package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	ical "github.com/arran4/golang-ical"
)

// longestRecurring bounds how many years of a series can overlap one instant.
const longestRecurring = 366 * day

func parseICS(text string) ([]*ical.VEvent, error) {
	if len(text) > maxICSBytes {
		return nil, fmt.Errorf("is %d KiB, over the limit of %d KiB; export a shorter range of dates", (len(text)+1023)>>10, maxICSBytes>>10)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "BEGIN:VCALENDAR") {
		return nil, fmt.Errorf("starts with %.30q; give the text of an .ics file, which starts with BEGIN:VCALENDAR", text)
	}
	if !strings.HasSuffix(text, "\nEND:VCALENDAR") {
		return nil, errors.New("is cut off, since its last line is not END:VCALENDAR; export or download the whole file again")
	}
	file, err := ical.ParseCalendarWithOptions(strings.NewReader(text), ical.WithPropertyParser(parseLine))
	if err != nil {
		return nil, fmt.Errorf("is not valid iCalendar (%.200s); export it again, and give one file to each Calendar", err.Error())
	}
	return file.Events(), nil
}

// usedProperties are those that say when an event is and what it is called.
var usedProperties = []string{
	"BEGIN", "END", "UID", "SUMMARY", "STATUS", "DTSTART", "DTEND", "DURATION",
	"RRULE", "RDATE", "EXRULE", "EXDATE", "RECURRENCE-ID", outlookAllDay,
}

const (
	outlookAllDay = "X-MICROSOFT-CDO-ALLDAYEVENT"
	maxParameters = 16
)

// fewParameters matches up to the colon before a value. Like the library, it reads a backslash as an escape.
var fewParameters = regexp.MustCompile(fmt.Sprintf(`^(?:[;,](?:"(?:[^"\\]|\\.)*"|[^";:,\\]|\\.)*){0,%d}:`, maxParameters))

// parseLine keeps the library from lines that do not matter, and from those with very many parameters:
// it copies the whole line for each one.
func parseLine(line ical.ContentLine) (*ical.BaseProperty, error) {
	text := strings.TrimSpace(string(line))
	i := strings.IndexAny(text, ";:")
	if text == "" {
		return nil, ical.ErrPropertySkipped
	} else if i < 0 {
		return nil, fmt.Errorf("%.40q is not NAME:VALUE; a continued line starts with a space", text)
	}
	name := strings.ToUpper(text[:i])
	if !slices.Contains(usedProperties, name) {
		return nil, ical.ErrPropertySkipped
	}
	if text[i] == ';' && !fewParameters.MatchString(text[i:]) {
		return nil, fmt.Errorf("%s needs a value, after at most %d parameters", name, maxParameters)
	}
	return ical.ParseProperty(ical.ContentLine(name + text[i:]))
}

// addICS stops at the first event that is refused, so that a bad file costs little and gives a short answer.
func (b *builder) addICS(text string) error {
	components, err := parseICS(text)
	if err != nil {
		return err
	}
	// An event with a RECURRENCE-ID replaces one occurrence of the event that has the same UID and none.
	originals, replaced := map[string]component{}, map[string][]*ical.IANAProperty{}
	for _, c := range components {
		e := component{c}
		uid := e.text(ical.ComponentPropertyUniqueId)
		if id := e.GetProperty(ical.ComponentPropertyRecurrenceId); id != nil {
			replaced[uid] = append(replaced[uid], id)
		} else {
			originals[uid] = e
		}
	}
	zones := zones{}
	for _, c := range components {
		e := component{c}
		uid, name, cancelled := e.text(ical.ComponentPropertyUniqueId), e.name(), e.cancelled()
		skipped := replaced[uid]
		if e.HasProperty(ical.ComponentPropertyRecurrenceId) {
			skipped = nil
			if original, ok := originals[uid]; ok && uid != "" {
				if !b.budget.spend(len(original.Properties) / 16) {
					return errTooMuch
				}
				cancelled = cancelled || original.cancelled()
				if name == "" {
					name = original.name()
				}
			}
		}
		if cancelled || !b.keeps(name) {
			continue
		}
		if err := b.addEvent(e, name, skipped, zones); errors.Is(err, errTooMuch) {
			return err
		} else if err != nil {
			return fmt.Errorf("event %.64q: %w", e.label(name), err)
		}
	}
	return nil
}

func (b *builder) addEvent(c component, name string, replaced []*ical.IANAProperty, zones zones) error {
	if !b.budget.spend(8 * len(replaced)) {
		return errTooMuch
	}
	e, err := readEvent(c, name, replaced, zones)
	if err != nil {
		return err
	}
	b.zoned = b.zoned || e.start.zone != nil
	b.once = e.appendAt(b.once, e.start.wall)
	for _, p := range c.GetProperties(ical.ComponentPropertyRdate) {
		if b.once, err = e.appendDates(b.once, p, zones); err != nil {
			return err
		}
	}
	for _, p := range c.GetProperties(ical.ComponentPropertyRrule) {
		if text := strings.Trim(p.Value, "; \t"); text != "" {
			if err := b.addRule(e, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) addRule(e *event, text string) error {
	if e.length.Nominal() > longestRecurring {
		return errors.New("it recurs and lasts over 366 days; end its first occurrence with DTEND, and the series with UNTIL")
	}
	r, err := parseRule(text, e.start)
	if err != nil {
		return fmt.Errorf("RRULE %.100q: %w", text, err)
	}
	perYear, err := r.survey(&b.budget)
	if err != nil {
		return fmt.Errorf("RRULE %.100q: %w", text, err)
	}
	if b.perYear += perYear; b.perYear > maxPerYear {
		return errTooMuch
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

// component is an event as it is written.
type component struct{ *ical.VEvent }

func (c component) text(key ical.ComponentProperty) string {
	if p := c.GetProperty(key); p != nil {
		return strings.TrimSpace(p.Value)
	}
	return ""
}

func (c component) name() string {
	return strings.ToValidUTF8(fmt.Sprintf("%.*s", maxNameLength, c.text(ical.ComponentPropertySummary)), "\ufffd")
}

// label is what a person can find an event by.
func (c component) label(name string) string {
	if name == "" {
		return c.text(ical.ComponentPropertyUniqueId)
	}
	return name
}

func (c component) cancelled() bool {
	return strings.EqualFold(c.text(ical.ComponentPropertyStatus), string(ical.ObjectStatusCancelled))
}

func parameter(p *ical.IANAProperty, key string) string {
	if values := p.ICalParameters[key]; len(values) > 0 {
		return values[0]
	}
	return ""
}
