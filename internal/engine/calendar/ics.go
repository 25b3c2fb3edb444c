package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"
)

func parseICS(text string) ([]component, error) {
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
	return lo.Map(file.Events(), func(e *ical.VEvent, _ int) component { return component{e} }), nil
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

// parseLine skips the properties that are not used. It refuses a line with very many parameters,
// since the library copies the whole line for each one.
func parseLine(line ical.ContentLine) (*ical.BaseProperty, error) {
	text := strings.TrimSpace(string(line))
	if text == "" {
		return nil, ical.ErrPropertySkipped
	}
	i := strings.IndexAny(text, ";:")
	if i < 0 {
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

func (c component) cancelled() bool {
	return strings.EqualFold(c.text(ical.ComponentPropertyStatus), string(ical.ObjectStatusCancelled))
}

func parameter(p *ical.IANAProperty, key string) string {
	return lo.FirstOrEmpty(p.ICalParameters[key])
}
