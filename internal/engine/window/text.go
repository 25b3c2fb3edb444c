package window

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// normalize lowers the case, and replaces the typographic dashes and odd or invisible spaces that pasted text has.
func normalize(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return unicode.ToLower(r)
		case unicode.Is(unicode.Dash, r):
			return '-'
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(text), " ")
}

// abbreviates reports whether word is name, or three or more of its first letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

// atoi reads a short number that a pattern has already matched; "" is 0.
func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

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

var (
	localLayouts  = []string{"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05"}
	offsetLayouts = []string{"2006-1-2T15:04:05Z07:00", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z0700", "2006-1-2T15:04Z0700"}
)

// firstYear is the earliest that is accepted. One before it, such as 0027, is most likely a typo.
const firstYear = 1900

// ParseInstant reads "2027-03-01", "2027-03-01T09:00" or RFC 3339. It is in zone unless it has an offset.
func ParseInstant(text string, zone *time.Location) (time.Time, error) {
	clean := strings.ToUpper(strings.Replace(normalize(text), " ", "T", 1))
	for _, layout := range localLayouts {
		if t, err := time.Parse(layout, clean); err == nil && t.Year() >= firstYear {
			return Resolve(t, zone), nil
		}
	}
	for _, layout := range offsetLayouts {
		if t, err := time.Parse(layout, clean); err == nil && t.Year() >= firstYear {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is not a date or time that exists; write "2027-03-01", "2027-03-01T09:00" or "2027-03-01T09:00:00+01:00"`, text)
}
