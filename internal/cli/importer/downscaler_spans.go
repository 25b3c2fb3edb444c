package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// times is what a downscaler's list of time spans covers. The zero value is never.
type times struct {
	always bool
	spans  []v1alpha1.Span
}

func (t times) or(other times) times {
	return times{t.always || other.always, slices.Concat(t.spans, other.spans)}
}

func (t times) never() bool { return !t.always && len(t.spans) == 0 }

const (
	instantPattern = `(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+]\d\d:\d\d))`
	// instantLayout keeps a numeric offset, since "T00:00:00Z" looks like a date that a YAML tool has rewritten.
	instantLayout = "2006-01-02T15:04:05-07:00"
)

var (
	weeklySpan = regexp.MustCompile(`^(?:([A-Za-z]{3})-([A-Za-z]{3})\s+)?(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d)(?:\s+(\S+))?$`)
	closedSpan = regexp.MustCompile(`^` + instantPattern + `\s*-\s*` + instantPattern + `$`)
	openSpan   = regexp.MustCompile(`^(from|until)\s+` + instantPattern + `$`)
)

// times reads a setting that lists time spans.
func (r *dialectReader) times(s setting) times {
	var t times
	if !s.given() {
		return t
	}
	for text := range strings.SplitSeq(s.value, ",") {
		switch text = strings.TrimSpace(text); strings.ToLower(text) {
		case "always", "true":
			t.always = true
		case "never", "false":
		default:
			t.spans = append(t.spans, r.spans(s.at, text)...)
		}
	}
	return t
}

func (r *dialectReader) spans(at fieldRef, text string) []v1alpha1.Span {
	instant := func(text string) string { return r.instant(at, text, time.RFC3339).Format(instantLayout) }
	if parts := weeklySpan.FindStringSubmatch(text); parts != nil {
		return r.weeklySpans(at, parts)
	}
	if parts := closedSpan.FindStringSubmatch(text); parts != nil {
		r.warnIfPythonFails(at, text, strings.ContainsAny(text, "Z "))
		return []v1alpha1.Span{{From: instant(parts[1]), Until: instant(parts[2])}}
	}
	if parts := openSpan.FindStringSubmatch(text); parts != nil {
		r.warnIfPythonFails(at, text, true)
		if parts[1] == "from" {
			return []v1alpha1.Span{{From: instant(parts[2])}}
		}
		return []v1alpha1.Span{{Until: instant(parts[2])}}
	}
	r.refuse(at, `%q is not a time span; write it as in "Mon-Fri 07:30-20:00 Europe/Berlin" or "2027-01-01T00:00:00+00:00-2027-01-02T00:00:00+00:00"`, text)
	return nil
}

func (r *dialectReader) warnIfPythonFails(at fieldRef, text string, unread bool) {
	if unread && r.dialect == Python {
		r.warn(at, "%s cannot read %q, and would leave the workload alone; the import does what was written", Python.tool(), text)
	}
}

func (r *dialectReader) instant(at fieldRef, text string, layouts ...string) time.Time {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	r.refuse(at, `%q is not an instant; write it as in "2027-03-01T09:00:00Z"`, text)
	return time.Time{}
}

func (r *dialectReader) weeklySpans(at fieldRef, parts []string) []v1alpha1.Span {
	text, firstDay, lastDay, zone := parts[0], parts[1], parts[2], cmp.Or(parts[7], r.ControllerZone)
	if firstDay == "" {
		firstDay, lastDay, _ = strings.Cut(r.DownscalerDefaults[keyWeekframe], "-")
	}
	dayOf := func(name string) int {
		return slices.IndexFunc(dayNames, func(day string) bool { return strings.EqualFold(day, name) })
	}
	minutes := func(hour, minute string) int {
		h, _ := strconv.Atoi(hour)
		m, _ := strconv.Atoi(minute)
		return h*60 + m
	}
	first, last, from, to := dayOf(firstDay), dayOf(lastDay), minutes(parts[3], parts[4]), minutes(parts[5], parts[6])
	switch {
	case first < 0 || last < 0:
		r.refuse(at, "%q names no range of days; write one as in Mon-Fri, or pass DEFAULT_WEEKFRAME as --downscaler-default weekframe=Mon-Fri", text)
		return nil
	case zone == "":
		r.refuse(at, "%q names no time zone; add one, or pass DEFAULT_TIMEZONE as --controller-zone", text)
		return nil
	case from > minutesADay || to > minutesADay:
		r.refuse(at, "%q has a time after 24:00", text)
		return nil
	}
	zone = r.zone(at, zone)
	r.warnIfPythonFails(at, text, strings.ContainsAny(parts[7], "0123456789-+"))

	var days [7]bool
	for i := range (last-first+7)%7 + 1 {
		days[(first+i)%7] = true
	}
	var spans []v1alpha1.Span
	add := func(from, to int) {
		if from != to {
			spans = append(spans, v1alpha1.Span{During: formatDaily(days, from, to), TimeZone: zone})
		}
	}
	switch {
	case from < to:
		add(from, to)
	case from == to || r.dialect == Python:
		r.warn(at, "%q never matches in %s, since it does not end after it starts; the import leaves it out", text, r.dialect.tool())
	case !slices.Contains(days[:], false) && from < minutesADay:
		add(from, to)
	default:
		r.warn(at, "%s reads %q as the morning and the evening of each listed day, not as the night that follows it; so does the import", Go.tool(), text)
		add(0, to)
		add(from, minutesADay)
	}
	return spans
}
