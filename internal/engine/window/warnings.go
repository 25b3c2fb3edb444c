package window

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const lastMinute = 24*time.Hour - time.Minute

func (c *compiler) warnLastMinute(path *field.Path, midnight string) {
	c.problems.Warn(path, "an end at 23:59 leaves a gap before midnight; to reach midnight, write %s", midnight)
}

func (c *compiler) warnDuration(cron *cronExpr, length Duration, path *field.Path, zone *time.Location) {
	const fullDay = 24 * time.Hour
	if at, once := cron.timeOfDay(); once && (at+length.Elapsed)%fullDay == lastMinute {
		c.warnLastMinute(path, "a duration one minute longer")
	}
	if length.Days == 0 && length.Elapsed%fullDay == 0 && zone != time.UTC {
		days := length.Elapsed / fullDay
		c.problems.Warn(path, `%dh is elapsed time, so it ends an hour early or late when clocks change; for calendar days, write "%dd"`, 24*days, days)
	}
}

// warnUTCMidnight catches an unquoted date that a YAML tool turned into a timestamp.
func (c *compiler) warnUTCMidnight(text string, t time.Time, path *field.Path, zone *time.Location) {
	local := t.In(zone)
	if _, offset := local.Zone(); offset != 0 && strings.HasSuffix(normalize(text), "t00:00:00z") {
		c.problems.Warn(path, "%q is midnight in UTC, which is %s in %s; tools such as kustomize write an unquoted date so. For local midnight, write %q in quotes",
			text, local.Format("15:04"), zone, t.Format(time.DateOnly))
	}
}

func (c *compiler) warnAtRules() {
	if len(c.atGroup.rules) == 1 {
		c.problems.Warn(c.firstAt, `this is the only at rule, so no other firing ends it; add a second at rule, or write {cron: "0 8 * * *", duration: 10h}`)
	}
	if days := c.atGroup.maxHold / day; time.Duration(days)*24*time.Hour < Horizon {
		c.problems.Warn(c.firstAt, "the keys beside at change so often that a firing holds for at most %d days; choose the firings in the cron itself", days)
	}
}

// dayAfter is the local date after that of t.
func dayAfter(t time.Time, zone *time.Location) string {
	year, month, dayOfMonth := t.In(zone).Date()
	return time.Date(year, month, dayOfMonth+1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}
