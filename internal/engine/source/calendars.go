package source

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/calendar"
	"tidetable.dev/tidetable/internal/engine/window"
)

// Calendars are compiled Calendars by name. An invalid one is nil.
type Calendars map[string]*calendar.Calendar

// Lookup returns the function through which a window finds a valid Calendar. It is nil if the Calendars cannot be seen.
func (c Calendars) Lookup() func(name string) window.Calendar {
	if c == nil {
		return nil
	}
	return func(name string) window.Calendar {
		if found := c[name]; found != nil {
			return found
		}
		return nil
	}
}

// CalendarUse is a Calendar that a Schedule reads in one time zone.
type CalendarUse struct {
	Name string
	Zone *time.Location
	// Calendar is nil if it is missing or invalid.
	Calendar *calendar.Calendar
	// Path is the first field that names it.
	Path *field.Path
}

// UsesCalendar reports whether the source must be compiled again when that Calendar changes.
func (s *Source) UsesCalendar(name string) bool {
	return slices.ContainsFunc(s.Calendars, func(use CalendarUse) bool { return use.Name == name })
}

func (c Calendars) usedBy(spec *v1alpha1.ScheduleSpec) []CalendarUse {
	var uses []CalendarUse
	add := func(name, zoneName string, path *field.Path) {
		if name == "" {
			return
		}
		zone, err := window.Zone(zoneName)
		listed := slices.ContainsFunc(uses, func(use CalendarUse) bool { return use.Name == name && use.Zone == zone })
		if err == nil && !listed {
			uses = append(uses, CalendarUse{name, zone, c[name], path.Child("calendar")})
		}
	}
	for i, rule := range spec.Rules {
		if rule.Suspend || len(window.CalendarNames(rule.When)) == 0 {
			continue
		}
		zone := cmp.Or(rule.When.TimeZone, spec.TimeZone)
		add(rule.When.Calendar, zone, whenPath(i))
		for j, except := range rule.When.Except {
			add(except.Calendar, cmp.Or(except.TimeZone, zone), whenPath(i).Child("except").Index(j))
		}
	}
	return uses
}
