package window

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a number of calendar days, counted first, and then elapsed time.
type Duration struct {
	Days    int
	Elapsed time.Duration
}

// Nominal counts a day as 24 hours.
func (d Duration) Nominal() time.Duration { return time.Duration(d.Days)*24*time.Hour + d.Elapsed }

// ParseDuration reads "90m", "1d12h" or "1H". Zero is a duration; a negative one is not.
func ParseDuration(text string) (Duration, error) {
	const century = 36500 // days
	days, elapsed, hasDays := strings.Cut(strings.ReplaceAll(normalize(text), " ", ""), "d")
	if !hasDays {
		days, elapsed = "0", days
	} else if elapsed == "" {
		elapsed = "0"
	}
	n, dayErr := strconv.ParseUint(days, 10, 32)
	rest, err := time.ParseDuration(elapsed)
	switch {
	case strings.HasPrefix(days, "-") || strings.HasPrefix(elapsed, "-"):
		return Duration{}, fmt.Errorf(`%q is negative; write a duration such as "90m" or "1d12h"`, text)
	case dayErr != nil || err != nil:
		return Duration{}, fmt.Errorf(`%q is not a duration; write whole days (d), then hours (h), minutes (m) and seconds (s), such as "90m" or "1d12h"`, text)
	case n > century || rest > century*24*time.Hour:
		return Duration{}, fmt.Errorf(`%q is over a century; write a shorter duration, such as "366d"`, text)
	}
	return Duration{int(n), rest}, nil
}
