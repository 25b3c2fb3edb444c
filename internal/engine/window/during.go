package window

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"tidetable.dev/tidetable/internal/engine/problem"
)

// weekly is a wall-clock window that repeats each week. Its ranges are sorted by start.
type weekly []timeRange

// timeRange counts seconds from midnight. In a weekly, that is the midnight at which Sunday starts.
type timeRange struct{ start, end int32 }

const firstSunday = 3 * day // 4 January 1970

func (w weekly) Density() int { return 2 * ((len(w) + 6) / 7) }

func (w weekly) Intervals(from, until time.Time) []Interval {
	out := collect(from, until, guessCapacity(from, until, len(w)))
	first, last := from.Unix(), until.Unix()
	for sunday := floor(first-firstSunday, week) + firstSunday - week; sunday <= last; sunday += week {
		for _, s := range w {
			if start, end := sunday+int64(s.start), sunday+int64(s.end); end > first && start <= last {
				out.add(instant(start), instant(end))
			}
		}
	}
	return out.list
}

func (w weekly) endsAt2359() bool {
	return slices.ContainsFunc(w, func(s timeRange) bool { return s.end%day >= day-minute })
}

var (
	trimSeparators  = strings.NewReplacer(" - ", "-", " -", "-", "- ", "-", " to ", "-", " , ", ",", " ,", ",", ", ", ",")
	weeklySpan      = regexp.MustCompile(`^([a-z]+) ([\d:]+)-([a-z]+) ([\d:]+)$`)
	clockTime       = regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::([0-5]\d))?$`)
	trailingTZ      = regexp.MustCompile(`\d ([a-z_]+/\S+|[a-z]{3,4})$`)
	weekdays        = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	errDuringSyntax = errors.New(`write days, times or both, such as "Mon-Fri 09:00-17:00", or one span, such as "Fri 18:00-Mon 08:00"`)
)

func parseDuring(text string) (weekly, error) {
	clean := trimSeparators.Replace(normalize(text))
	if m := weeklySpan.FindStringSubmatch(clean); m != nil {
		return parseWeeklySpan(m[1], m[2], m[3], m[4])
	}
	if m := trailingTZ.FindStringSubmatch(clean); m != nil && suggestZone(m[1]) != "" {
		return nil, fmt.Errorf("the zone does not go here; write timeZone: %s beside it", suggestZone(m[1]))
	}
	dayList, timeList := clean, "00:00-24:00"
	if i := strings.IndexAny(clean, "0123456789"); i == 0 {
		dayList, timeList = "sun-sat", clean
	} else if i > 0 {
		dayList, timeList = strings.TrimRight(clean[:i], " ,:"), clean[i:]
	}
	days, err := parseWeekdays(dayList)
	if err != nil {
		return nil, err
	}
	w := make(weekly, 0, 7)
	for times := range strings.SplitSeq(timeList, ",") {
		s, err := parseClockRange(times)
		if err != nil {
			return nil, err
		}
		for d, listed := range days {
			if listed {
				w = append(w, timeRange{int32(d)*day + s.start, int32(d)*day + s.end})
			}
		}
	}
	slices.SortFunc(w, func(a, b timeRange) int { return cmp.Compare(a.start, b.start) })
	return w, nil
}

func parseWeeklySpan(firstDay, opens, lastDay, closes string) (weekly, error) {
	first, err1 := parseWeekday(firstDay)
	start, err2 := parseClock(opens)
	last, err3 := parseWeekday(lastDay)
	end, err4 := parseClock(closes)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	if first == last && start == end {
		return nil, errors.New(`it starts and ends at the same time, which could be no time or the whole week; write "Mon-Sun" for the whole week`)
	}
	start, end = (first*day+start)%week, (last*day+end)%week
	if end <= start {
		end += week
	}
	return weekly{{start, end}}, nil
}

func parseWeekdays(list string) (days [7]bool, err error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err1 := parseWeekday(from)
		last, err2 := parseWeekday(to)
		if err := cmp.Or(err1, err2); err != nil {
			return days, err
		}
		for d := first; d != last; d = (d + 1) % 7 {
			days[d] = true
		}
		days[last] = true
	}
	return days, nil
}

func parseWeekday(word string) (int32, error) {
	if i := slices.IndexFunc(weekdays, func(name string) bool { return abbreviates(word, name) }); i >= 0 {
		return int32(i), nil
	}
	if word == "" {
		return 0, fmt.Errorf("a day is missing; %w", errDuringSyntax)
	}
	if meant := problem.Closest(word, weekdays); meant != "" && !strings.HasPrefix(word, "week") {
		return 0, fmt.Errorf("%q is not a day; did you mean %q?", word, meant)
	}
	return 0, fmt.Errorf("%q is not a day; %w", word, errDuringSyntax)
}

func parseClockRange(text string) (timeRange, error) {
	opens, closes, isRange := strings.Cut(text, "-")
	if !isRange || strings.Contains(text, " ") {
		return timeRange{}, fmt.Errorf("%q is not a range of 24-hour times; %w", text, errDuringSyntax)
	}
	start, err1 := parseClock(opens)
	end, err2 := parseClock(closes)
	switch err := cmp.Or(err1, err2); {
	case err != nil:
		return timeRange{}, err
	case start == day:
		return timeRange{}, errors.New(`24:00 can only end a range; start at "00:00" on the next day`)
	case start == end:
		return timeRange{}, fmt.Errorf(`%q starts and ends at the same time, which could be no time or a whole day; `+
			`write the days alone, such as "Sat-Sun", or one span, such as "Sat %s-Mon %[2]s"`, text, opens)
	case end < start:
		end += day
	}
	return timeRange{start, end}, nil
}

func parseClock(text string) (int32, error) {
	if m := clockTime.FindStringSubmatch(text); m != nil {
		if seconds := atoi(m[1])*hour + atoi(m[2])*minute + atoi(m[3]); seconds <= day {
			return int32(seconds), nil
		}
	}
	return 0, fmt.Errorf(`%q is not a time from 00:00 to 24:00; write hours and minutes, such as "09:00-17:00"`, text)
}
