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
	// ExcludedBy names the rules whose windows leave its dates out.
	ExcludedBy []string
}

// UsesCalendar reports whether the source must be compiled again when that Calendar changes.
func (s *Source) UsesCalendar(name string) bool {
	return slices.ContainsFunc(s.Calendars, func(use CalendarUse) bool { return use.Name == name })
}

func (c Calendars) usedBy(spec *v1alpha1.ScheduleSpec) []CalendarUse {
	var uses []CalendarUse
	add := func(rule, name, zoneName string, excluded bool, path *field.Path) {
		zone, err := window.Zone(zoneName)
		if name == "" || err != nil {
			return
		}
		i := slices.IndexFunc(uses, func(use CalendarUse) bool { return use.Name == name && use.Zone == zone })
		if i < 0 {
			i, uses = len(uses), append(uses, CalendarUse{Name: name, Zone: zone, Calendar: c[name], Path: path.Child("calendar")})
		}
		if excluded {
			uses[i].ExcludedBy = append(uses[i].ExcludedBy, rule)
		}
	}
	for i, rule := range spec.Rules {
		if rule.Suspend || len(window.CalendarNames(rule.When)) == 0 {
			continue
		}
		zone := cmp.Or(rule.When.TimeZone, spec.TimeZone)
		add(rule.Name, rule.When.Calendar, zone, rule.When.Invert, whenPath(i))
		for j, except := range rule.When.Except {
			add(rule.Name, except.Calendar, cmp.Or(except.TimeZone, zone), except.Invert == rule.When.Invert, whenPath(i).Child("except").Index(j))
		}
	}
	return uses
}
