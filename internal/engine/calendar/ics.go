package calendar

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"
)

const byteOrderMark = "\ufeff"

// parseICS returns the events of every VCALENDAR in a file.
func parseICS(text string, work *workCounter) ([]component, error) {
	if len(text) > maxICSBytes {
		return nil, fmt.Errorf("is %d KiB, over the limit of %d KiB; export a shorter range of dates", (len(text)+1023)>>10, maxICSBytes>>10)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark))
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // as old Macs end lines
	}
	if upper := strings.ToUpper(text); !strings.HasPrefix(upper, "BEGIN:VCALENDAR") {
		return nil, fmt.Errorf("starts with %.30q; give the text of an .ics file, which starts with BEGIN:VCALENDAR", text)
	} else if !strings.HasSuffix(upper, "\nEND:VCALENDAR") {
		return nil, errors.New("is cut off, since its last line is not END:VCALENDAR; export or download the whole file again")
	}
	components, err := parseCalendars(ical.NewCalendarStream(strings.NewReader(joinedFiles.ReplaceAllString(text, "$1\n$2")+"\n")), work)
	if err != nil {
		return nil, fmt.Errorf("is not valid iCalendar (%.200s); export it again", err.Error())
	}
	return components, nil
}

// joinedFiles matches where cat has joined two files, of which the first may lack its last line break.
var joinedFiles = regexp.MustCompile(`(?im)^(END:VCALENDAR)[\s` + byteOrderMark + `]*(BEGIN:VCALENDAR)`)

// parseCalendars reads each VCALENDAR as a component, since the library's own parser stops after one.
func parseCalendars(stream *ical.CalendarStream, work *workCounter) ([]component, error) {
	var components []component
	for {
		line, _, _ := stream.ReadLine() // a string fails only at its end
		if line == nil {
			return components, nil
		}
		begin, err := parseLine(*line)
		if errors.Is(err, ical.ErrPropertySkipped) {
			continue
		}
		if err != nil || begin.IANAToken != "BEGIN" || begin.Value != "VCALENDAR" {
			return nil, fmt.Errorf("%.40q is outside BEGIN:VCALENDAR and END:VCALENDAR", *line)
		}
		calendar, err := ical.ParseComponentWithOptions(stream, begin, ical.PropertyParser(parseLine))
		if err != nil {
			return nil, err
		}
		method, zones := component{ComponentBase: &calendar}.text("METHOD"), definedZones(&calendar, work)
		for _, c := range calendar.Components {
			if e, ok := c.(*ical.VEvent); ok {
				components = append(components, component{&e.ComponentBase, ical.Method(method), zones})
			}
		}
	}
}

var (
	// eventProperties say when an event is and what it is called.
	eventProperties = []string{
		"BEGIN", "END", "UID", "SUMMARY", "STATUS", "DTSTART", "DTEND", "DURATION",
		"RRULE", "RDATE", "EXRULE", "EXDATE", "RECURRENCE-ID", outlookAllDay,
	}
	// optionalProperties say which revision of an event counts, or define a zone. Most files do not need them, so a bad one is no error.
	optionalProperties = []string{"METHOD", "SEQUENCE", "DTSTAMP", "LAST-MODIFIED", "TZID", "TZOFFSETFROM", "TZOFFSETTO"}
)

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
	switch {
	case slices.Contains(optionalProperties, name):
		return ical.LooseParser(ical.ContentLine(strings.ToUpper(text)))
	case !slices.Contains(eventProperties, name):
		return nil, ical.ErrPropertySkipped
	case text[i] == ';' && !fewParameters.MatchString(text[i:]):
		return nil, fmt.Errorf("%s needs a value, after at most %d parameters", name, maxParameters)
	}
	p, err := ical.ParseProperty(ical.ContentLine(name + text[i:]))
	if err != nil {
		return nil, err
	}
	return inUpperCase(p), nil
}

// inUpperCase rewrites the names of parameters, and a value that is not free text, since neither has a case.
func inUpperCase(p *ical.BaseProperty) *ical.BaseProperty {
	if p.IANAToken != "UID" && p.IANAToken != "SUMMARY" {
		p.Value = strings.ToUpper(strings.TrimSpace(p.Value))
	}
	written := p.ICalParameters
	p.ICalParameters = map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		upper := strings.ToUpper(name)
		p.ICalParameters[upper] = append(p.ICalParameters[upper], written[name]...)
	}
	return p
}

// component is an event as it is written, with the METHOD and the zones of its VCALENDAR.
type component struct {
	*ical.ComponentBase
	method ical.Method
	zones  zones
}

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
	return c.method == ical.MethodCancel || c.text(ical.ComponentPropertyStatus) == string(ical.ObjectStatusCancelled)
}

func parameter(p *ical.IANAProperty, key string) string {
	return lo.FirstOrEmpty(p.ICalParameters[key])
}

func listItems(p *ical.IANAProperty) []string {
	return strings.FieldsFunc(p.Value, func(r rune) bool { return r == ',' || r == ' ' })
}
