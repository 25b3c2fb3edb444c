package window

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// cronExpr is a five-field cron expression with Kubernetes CronJob's meaning.
type cronExpr struct {
	minutes     uint64
	hours       uint32
	monthDays   uint32 // bit 0 is the 1st
	months      uint16 // bit 1 is January
	weekdays    uint8  // bit 0 is Sunday
	eitherDay   bool   // both day fields are restricted, so either one selects a day
	specialDays []cron.DomConstraint
	nthWeekdays []cron.DowConstraint
}

// The last three options make it read a cron as robfig/cron does, which Kubernetes uses.
var cronParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Extended |
	cron.DowOrDom | cron.LenientSteps | cron.DowStepToSaturday)

var macros = map[string]string{
	"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
	"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
}

var cronFields = [5]struct{ name, advice string }{
	{"minute", `0-59, such as "0", "15,45" or "*/10"`},
	{"hour", `0-23, such as "9", "9-17" or "*/6"`},
	{"day of the month", `1-31, such as "1", "1-7", "L", "L-3", "LW" or "15W"`},
	{"month", `1-12 or names, such as "12" or "nov-feb"`},
	{"day of the week", `0-7 or names, such as "mon-fri", "FRI#2" or "MON#L"`},
}

var (
	longName    = regexp.MustCompile(`[a-z]{4,}`)
	lastWeekday = regexp.MustCompile(`\b([0-7]|sun|mon|tue|wed|thu|fri|sat)l\b`)
)

// parseCron reads a cron expression. It refuses one that never occurs.
func parseCron(text string) (*cronExpr, error) {
	fields, err := splitCron(text)
	if err != nil {
		return nil, err
	}
	spec, ok := parseCronFields(fields)
	if !ok {
		return nil, cronFieldError(fields)
	}
	const star = 1 << 63 // the library sets this bit in a field that is written as * or ?
	c := &cronExpr{
		minutes:     spec.Minute &^ star,
		hours:       uint32(spec.Hour),
		monthDays:   uint32(spec.Dom) >> 1,
		months:      uint16(spec.Month),
		weekdays:    uint8(spec.Dow) & 0x7f,
		eitherDay:   (spec.Dom|spec.Dow)&star == 0,
		specialDays: spec.DomConstraints,
		nthWeekdays: spec.DowConstraints,
	}
	if !inSomeMonth(func(m month) bool { return c.daysIn(m) != 0 }) {
		return nil, fmt.Errorf(`%q never occurs: month %s has no day %s; write a day that it has, or "L" for its last`, text, fields[3], strings.ToUpper(fields[2]))
	}
	return c, nil
}

// splitCron returns the five fields as the library spells them.
func splitCron(text string) ([]string, error) {
	clean := normalize(text)
	if expansion, ok := macros[clean]; ok {
		clean = expansion
	}
	fields := strings.Fields(clean)
	switch {
	case strings.HasPrefix(clean, "cron_tz=") || strings.HasPrefix(clean, "tz="):
		return nil, errors.New(`CRON_TZ= and TZ= do not go here; write the five fields alone, and the zone beside them, such as timeZone: Europe/Berlin`)
	case strings.HasPrefix(clean, "@"):
		return nil, fmt.Errorf(`%q is not one of @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually; write five fields, such as "*/15 * * * *"`, text)
	case len(fields) != len(cronFields):
		return nil, fmt.Errorf(`%q has %d fields; write five (minute, hour, day of the month, month, day of the week), such as "0 9 * * mon-fri"`, text, len(fields))
	}
	fields[3], fields[4] = shortenNames(fields[3]), shortenNames(fields[4])
	if strings.Contains(fields[4], "l") {
		fields[4] = lastWeekday.ReplaceAllString(fields[4], "$1#l")
	}
	return fields, nil
}

// shortenNames cuts the names of months and weekdays to the three letters that the library knows.
func shortenNames(field string) string {
	return longName.ReplaceAllStringFunc(field, func(word string) string {
		for i := range 12 {
			if abbreviates(word, time.Month(i+1).String()) || abbreviates(word, weekdays[i%7]) {
				return word[:3]
			}
		}
		return word
	})
}

func parseCronFields(fields []string) (*cron.SpecSchedule, bool) {
	if slices.ContainsFunc(fields, ambiguous) {
		return nil, false
	}
	schedule, err := cronParser.Parse(strings.Join(fields, " "))
	spec, ok := schedule.(*cron.SpecSchedule)
	return spec, ok && err == nil
}

// ambiguous reports whether a field has an empty list item or a range such as "*-5". The library would accept both.
func ambiguous(field string) bool {
	emptyItem := strings.Contains(","+field+",", ",,")
	return emptyItem || strings.Contains(field, "*-") || strings.Contains(field, "?-")
}

// cronFieldError tries each field alone, since the library's errors do not name one.
func cronFieldError(fields []string) error {
	i := 0
	for ; i < len(fields)-1; i++ {
		alone := slices.Repeat([]string{"*"}, len(fields))
		alone[i] = fields[i]
		if _, ok := parseCronFields(alone); !ok {
			break
		}
	}
	return fmt.Errorf("the %s cannot be %q; write %s", cronFields[i].name, fields[i], cronFields[i].advice)
}

func (c *cronExpr) everyHour() bool { return c.hours == 1<<24-1 }

func (c *cronExpr) perDay() int { return bits.OnesCount32(c.hours) * bits.OnesCount64(c.minutes) }

// daysPerWeek is a rough guess, for sizing slices.
func (c *cronExpr) daysPerWeek() int {
	return min(bits.OnesCount8(c.weekdays), bits.OnesCount32(c.monthDays)/4)
}

// timeOfDay returns the first time of day at which a cron fires, and whether it is the only one.
func (c *cronExpr) timeOfDay() (time.Duration, bool) {
	first := time.Duration(lowest(c.hours, 0))*time.Hour + time.Duration(lowest(c.minutes, 0))*time.Minute
	return first, c.perDay() == 1
}
