package build

import "tidetable.dev/tidetable/api/v1alpha1"

// CalendarBuilder builds a Calendar.
type CalendarBuilder struct {
	base[*CalendarBuilder, *v1alpha1.Calendar]
}

// Calendar has no dates.
func Calendar(name string) *CalendarBuilder {
	b := &CalendarBuilder{}
	b.base = newBase(b, &v1alpha1.Calendar{}, apiVersion, v1alpha1.KindCalendar, name)
	return b
}

// Dates sets dates.
func (b *CalendarBuilder) Dates(dates ...string) *CalendarBuilder {
	b.obj.Spec.Dates = dates
	return b
}

// Holidays sets holidays.
func (b *CalendarBuilder) Holidays(codes ...string) *CalendarBuilder {
	b.obj.Spec.Holidays = codes
	return b
}

// ICS sets ics.
func (b *CalendarBuilder) ICS(text string) *CalendarBuilder {
	b.obj.Spec.ICS = text
	return b
}
