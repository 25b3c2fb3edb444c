package window

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// Env is what a window needs from outside its own spec.
type Env struct {
	// Zone is the Schedule's; nil is UTC.
	Zone *time.Location
	// Calendars finds a Calendar. One that is missing is read as empty, so callers check CalendarNames.
	Calendars func(name string) Calendar
}

// Spec is a window as written, and its path in the manifest. A nil When always holds.
type Spec struct {
	When *v1alpha1.Window
	Path *field.Path
}

// Compile returns one Window for each Spec. It takes all unsuspended rules of a Schedule together,
// since `at` rules end one another. A window that is refused never holds.
func Compile(specs []Spec, env Env) ([]Window, problem.List) {
	c := compiler{calendars: env.Calendars}
	windows := make([]Window, len(specs))
	for i, spec := range specs {
		windows[i] = Always
		if spec.When != nil {
			before := len(c.problems)
			windows[i] = c.window(&spec.When.Span, spec.When.Except, spec.Path, cmp.Or(env.Zone, time.UTC))
			if c.problems[before:].Refused() {
				windows[i] = never
			}
		}
	}
	if c.atGroup != nil {
		c.atGroup.setMaxHold()
		c.warnAtRules()
	}
	return windows, c.problems
}

// CalendarNames lists the Calendars that a window reads, sorted.
func CalendarNames(when *v1alpha1.Window) []string {
	if when == nil {
		return nil
	}
	var names []string
	if when.Calendar != "" {
		names = append(names, when.Calendar)
	}
	for i := range when.Except {
		if name := when.Except[i].Calendar; name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type compiler struct {
	calendars func(name string) Calendar
	problems  problem.List
	atGroup   *atGroup
	firstAt   *field.Path // where warnings about the atGroup go
}

// window applies the keys in the documented order: it intersects the forms, cuts out the exceptions, inverts and clips.
func (c *compiler) window(s *v1alpha1.Span, excepts []v1alpha1.Span, path *field.Path, zone *time.Location) Window {
	if !c.withinLimits(s, len(excepts), path) {
		return never
	}
	if s.TimeZone != "" {
		own, err := Zone(s.TimeZone)
		if c.check(err, path, "timeZone") {
			zone = own
		}
	}
	parts := c.forms(s, path, zone)
	for i := range excepts {
		parts = append(parts, complement{c.except(&excepts[i], path.Child("except").Index(i), zone)})
	}
	switch {
	case s.Invert && s.At != "":
		c.problems.Refuse(path.Child("invert"), "at cannot be inverted; add a second at rule for the other value")
	case s.Invert && len(parts) == 0:
		c.problems.Refuse(path.Child("invert"), `there is nothing to invert, since from and until apply afterwards; `+
			`add a form such as during: "Mon-Fri", or put from and until in an except`)
	case s.Invert:
		parts = []Window{complement{intersect(parts...)}}
	}
	from, until := c.bounds(s, path, zone)
	w := intersect(append(parts, Between(from, until))...)
	if s.At == "" {
		return w
	}
	at := c.cron(s.At, path, "at")
	if at == nil {
		return never
	}
	if c.atGroup == nil {
		c.atGroup, c.firstAt = &atGroup{}, path.Child("at")
	}
	return intersect(Between(time.Time{}, until), c.atGroup.add(at, zone, w))
}

func (c *compiler) except(s *v1alpha1.Span, path *field.Path, zone *time.Location) Window {
	if s.At != "" {
		c.problems.Refuse(path.Child("at"), `at cannot stand inside except; use cron with duration, such as {cron: "0 2 * * *", duration: 3h}`)
		return never
	}
	w := c.window(s, nil, path, zone)
	if w == Always {
		c.problems.Warn(path, `an empty exception cuts out everything; give it a form, such as dates: ["12-25"], or remove it`)
	}
	return w
}

// check refuses the key if there is an error, and reports whether there is none.
func (c *compiler) check(err error, path *field.Path, key string) bool {
	if err != nil {
		c.problems.Refuse(path.Child(key), "%v", err)
	}
	return err == nil
}

func (c *compiler) forms(s *v1alpha1.Span, path *field.Path, zone *time.Location) []Window {
	var forms []Window
	if s.Dates != nil {
		forms = append(forms, c.dates(s.Dates, path.Child("dates"), zone))
	}
	if s.Calendar != "" {
		forms = append(forms, c.calendar(s.Calendar, zone))
	}
	if s.During != "" {
		forms = append(forms, c.during(s.During, path, zone))
	}
	if s.Cron != "" || s.Duration != "" {
		forms = append(forms, c.cronDuration(s, path, zone))
	}
	if s.Start != "" || s.End != "" {
		forms = append(forms, c.startEnd(s, path, zone))
	}
	return forms
}

func (c *compiler) dates(texts []string, path *field.Path, zone *time.Location) Window {
	if len(texts) == 0 {
		c.problems.Refuse(path, `an empty list could mean no day or every day; list a date, such as "2027-11-26", or remove it`)
	}
	ranges, problems := ParseDates(texts, path)
	c.problems = append(c.problems, problems...)
	return Local(dates(ranges), zone)
}

func (c *compiler) calendar(name string, zone *time.Location) Window {
	if c.calendars != nil {
		if calendar := c.calendars(name); calendar != nil {
			return calendar.In(zone)
		}
	}
	return never
}

func (c *compiler) during(text string, path *field.Path, zone *time.Location) Window {
	w, err := parseDuring(text)
	if !c.check(err, path, "during") {
		return never
	}
	if w.endsAt2359() {
		c.warnLastMinute(path.Child("during"), "24:00")
	}
	return Local(w, zone)
}

func (c *compiler) cron(text string, path *field.Path, key string) *cronExpr {
	parsed, err := parseCron(text)
	c.check(err, path, key)
	return parsed
}

func (c *compiler) cronDuration(s *v1alpha1.Span, path *field.Path, zone *time.Location) Window {
	if s.Cron == "" || s.Duration == "" {
		missing := lo.Ternary(s.Cron == "", "cron", "duration")
		c.problems.Refuse(path.Child(missing), `is missing: cron and duration go together, as in {cron: "0 2 * * *", duration: 3h}`)
		return never
	}
	cron := c.cron(s.Cron, path, "cron")
	length, err := ParseDuration(s.Duration)
	if !c.check(err, path, "duration") || cron == nil {
		return never
	}
	if length.Nominal() < time.Second || length.Nominal() > maxDuration {
		c.problems.Refuse(path.Child("duration"), `%q is out of range; write from "1s" to "366d"`, s.Duration)
		return never
	}
	c.warnDuration(cron, length, path.Child("duration"), zone)
	return newCronDuration(cron, length, zone)
}

func (c *compiler) startEnd(s *v1alpha1.Span, path *field.Path, zone *time.Location) Window {
	if s.Start == "" || s.End == "" {
		missing := lo.Ternary(s.Start == "", "start", "end")
		c.problems.Refuse(path.Child(missing), `is missing: start and end go together, as in {start: "0 9 * * *", end: "0 17 * * *"}`)
		return never
	}
	start, end := c.cron(s.Start, path, "start"), c.cron(s.End, path, "end")
	if start == nil || end == nil {
		return never
	}
	if !closes(start, end) {
		c.problems.Refuse(path.Child("end"), `%q never closes the window, since start %q fires at each of those times too; `+
			`give end a time of its own, as in {start: "0 9 * * *", end: "0 17 * * *"}`, s.End, s.Start)
	}
	if at, once := end.timeOfDay(); once && at == lastMinute {
		c.warnLastMinute(path.Child("end"), `"0 0 * * *", on the following days`)
	}
	return newStartEnd(start, end, zone)
}

func (c *compiler) bounds(s *v1alpha1.Span, path *field.Path, zone *time.Location) (from, until time.Time) {
	from, until = c.bound(s.From, path, "from", zone), c.bound(s.Until, path, "until", zone)
	if until.IsZero() {
		return from, until
	}
	if !until.After(from) {
		c.problems.Refuse(path.Child("until"), "%q is not after from, %q; a date is its 00:00, so write a later time, such as %q",
			s.Until, s.From, dayAfter(from, zone))
		return from, until
	}
	if local := until.In(zone); local.Hour() == 23 && local.Minute() == 59 {
		c.warnLastMinute(path.Child("until"), `"`+dayAfter(until, zone)+`"`)
	}
	return from, until
}

func (c *compiler) bound(text string, path *field.Path, key string, zone *time.Location) time.Time {
	if text == "" {
		return time.Time{}
	}
	t, err := ParseInstant(text, zone)
	if c.check(err, path, key) {
		c.warnUTCMidnight(text, t, path.Child(key), zone)
	}
	return t
}
