package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/teambition/rrule-go"
)

const (
	maxRuleLength = 1024
	maxPerYear    = 50_000
	// maxWork is in steps of about one day examined, and allows a few thousand ordinary rules.
	maxWork = 500_000
	// maxYearsToFirst is longer than the gaps of the rarest real rule, a fifth Monday in February.
	maxYearsToFirst = 50
	// lastCountedYear is the year after which a COUNT is treated as endless.
	lastCountedYear = 2200
)

var errTooManyEvents = errors.New("has too many recurring events, or ones that recur too often; export fewer, or choose some by name with include or exclude")

// workCounter is the work spent on one file's recurrences.
type workCounter int

// spend adds work, and reports whether the total is still within maxWork.
func (c *workCounter) spend(work int) bool {
	*c += workCounter(work)
	return *c <= maxWork
}

// recurrence is an RRULE, which gives dates in wall-clock time.
//
// On its own, the library walks from DTSTART and may search until the year 9999 for one more date. So it is only
// asked for the days of a single year that pass the BY parts; INTERVAL, BYSETPOS and the end are applied here.
type recurrence struct {
	days        rrule.ROption
	frequency   rrule.Frequency
	interval    int64
	positions   []int // BYSETPOS
	count       int
	first, last time.Time // DTSTART's date, which the rule does not repeat, and the last date allowed
	timeOfDay   time.Duration
	workPerYear int
	perYear     int // about how many dates it has in a year
}

var (
	untilPart = regexp.MustCompile(`(?:^|;)UNTIL=([^;]*)`)
	allWeek   = []rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA}
	allYear   = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
)

func parseRecurrence(text string, start dateTime) (*recurrence, error) {
	if len(text) > maxRuleLength {
		return nil, fmt.Errorf("it is too long; write at most %d characters", maxRuleLength)
	}
	text = strings.ReplaceAll(text, " ", "")
	o, err := rrule.StrToROption(text)
	if err == nil {
		if o.Freq > rrule.DAILY || len(o.Byhour) > 1 || len(o.Byminute) > 1 || len(o.Bysecond) > 1 {
			return nil, errors.New("it recurs more often than daily; use FREQ=DAILY or slower, or a window with cron and duration")
		}
		_, err = rrule.NewRRule(*o)
	}
	if err == nil && len(o.Byeaster) > 0 {
		err = errors.New("it is not part of RFC 5545")
	}
	if err != nil {
		return nil, fmt.Errorf("%.100s; write a rule such as FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", err.Error())
	}
	r := &recurrence{
		days: dayFilter(o, start.wall), frequency: o.Freq, interval: int64(max(o.Interval, 1)), positions: o.Bysetpos,
		count: max(o.Count, 0), // some exporters write -1 for none
		first: midnight(start.wall), last: afterAllDates, timeOfDay: timeOfDay(o, start), workPerYear: 50 + len(text),
	}
	pastFifth := func(w rrule.Weekday) bool { return w.N() > 5 || w.N() < -5 }
	if len(r.days.Bymonth) > 0 && slices.ContainsFunc(r.days.Byweekday, pastFifth) {
		return nil, errors.New("it never occurs, since a month has at most five of each weekday; write BYDAY=-1MO for the last Monday")
	}
	if m := untilPart.FindStringSubmatch(text); m != nil {
		until, err := parseDateTime(m[1], nil)
		if err != nil {
			return nil, err
		}
		r.last = midnight(until.inTermsOf(start).wall.Add(-r.timeOfDay))
	}
	return r, nil
}

// dayFilter is a rule for one year that selects the same days as the BY parts of o.
// What they leave out comes from DTSTART.
func dayFilter(o *rrule.ROption, start time.Time) rrule.ROption {
	const once = 10000 // years to the next repetition, which is past the library's last
	f := rrule.ROption{
		Freq: rrule.YEARLY, Interval: once, Wkst: o.Wkst,
		Bymonth: o.Bymonth, Bymonthday: o.Bymonthday, Byyearday: o.Byyearday, Byweekno: o.Byweekno, Byweekday: o.Byweekday,
	}
	if len(o.Bymonthday)+len(o.Byyearday)+len(o.Byweekno)+len(o.Byweekday) == 0 {
		switch o.Freq {
		case rrule.DAILY:
			f.Byweekday = allWeek
		case rrule.WEEKLY:
			f.Byweekday = []rrule.Weekday{allWeek[start.Weekday()]}
		default:
			f.Bymonthday = []int{start.Day()}
			if o.Freq == rrule.YEARLY && len(o.Bymonth) == 0 {
				f.Bymonth = []int{int(start.Month())}
			}
		}
	}
	if o.Freq == rrule.MONTHLY && len(o.Bymonth) == 0 {
		f.Bymonth = allYear // which also makes 2MO count within the month
	}
	if o.Freq > rrule.MONTHLY {
		for i, w := range o.Byweekday {
			f.Byweekday[i] = w.Nth(0)
		}
	}
	return f
}

func timeOfDay(o *rrule.ROption, start dateTime) time.Duration {
	if start.isDate {
		return 0
	}
	part := func(given []int, otherwise int) time.Duration { return time.Duration(lo.FirstOr(given, otherwise)) }
	hour, minute, second := start.wall.Clock()
	return part(o.Byhour, hour)*time.Hour + part(o.Byminute, minute)*time.Minute + part(o.Bysecond, second)*time.Second
}

// analyze checks that the rule recurs, turns its COUNT into a last date, and estimates its occurrences in a year.
func (r *recurrence) analyze(spent *workCounter) (perYear int, err error) {
	found, start := 0, r.first.Year()
	for year := start; year <= r.last.Year(); year++ {
		dates, work := r.dates(year)
		if !spent.spend(work) {
			return 0, errTooManyEvents
		}
		if left := r.count - 1 - found; r.count > 0 && len(dates) >= left {
			r.last = r.first
			if left > 0 {
				r.last = dates[left-1]
			}
			return max(perYear, left), nil
		}
		found, perYear = found+len(dates), max(perYear, len(dates))
		switch {
		case found == 0 && year >= start+maxYearsToFirst:
			return 0, fmt.Errorf("it never recurs, or not within %d years; check its BY parts against DTSTART, as in FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=-1", maxYearsToFirst)
		case found > 0 && year > start && (r.count == 0 || year >= lastCountedYear):
			return perYear, nil
		}
	}
	return perYear, nil
}

// dates returns the rule's dates in one year, and the work that they took.
func (r *recurrence) dates(year int) (dates []time.Time, work int) {
	if year < r.first.Year() || year > r.last.Year() {
		return nil, 0
	}
	days := r.candidates(year)
	if r.frequency == rrule.WEEKLY && len(r.positions) > 0 {
		days = slices.Concat(r.candidates(year-1), days, r.candidates(year+1)) // a week may straddle New Year
	}
	work = r.workPerYear + len(days)*(1+len(r.positions)/16)
	for origin := r.period(r.first); len(days) > 0; {
		period, n := r.period(days[0]), 1
		for n < len(days) && r.period(days[n]) == period {
			n++
		}
		onInterval := (period-origin)%r.interval == 0
		for i, d := range days[:n] {
			atPosition := len(r.positions) == 0 || slices.Contains(r.positions, i+1) || slices.Contains(r.positions, i-n)
			inRange := d.Year() == year && d.After(r.first) && !d.After(r.last)
			if onInterval && atPosition && inRange {
				dates = append(dates, d)
			}
		}
		days = days[n:]
	}
	return dates, work
}

// candidates returns the days of a year that pass the BY parts.
func (r *recurrence) candidates(year int) []time.Time {
	passing := func(weekdays []rrule.Weekday) []time.Time {
		options := r.days
		options.Dtstart, options.Byweekday = time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC), weekdays
		days, _ := rrule.NewRRule(options) // parseRecurrence has checked the options
		return days.All()
	}
	plain, numbered := lo.FilterReject(r.days.Byweekday, func(w rrule.Weekday, _ int) bool { return w.N() == 0 })
	if len(plain) == 0 || len(numbered) == 0 {
		return passing(r.days.Byweekday)
	}
	// BYDAY=MO,1FR means either, but the library would ask for a day that is both.
	days := append(passing(plain), passing(numbered)...)
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

// period numbers the years, months, weeks or days, as the frequency counts them.
func (r *recurrence) period(date time.Time) int64 {
	days := (date.Unix() - time.Time{}.Unix()) / int64(day/time.Second) // since a Monday
	switch r.frequency {
	case rrule.YEARLY:
		return int64(date.Year())
	case rrule.MONTHLY:
		return int64(date.Year()*12 + int(date.Month()))
	case rrule.WEEKLY:
		return (days - int64(r.days.Wkst.Day())) / 7
	}
	return days
}
