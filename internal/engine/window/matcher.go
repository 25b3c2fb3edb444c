package window

import (
	"math/bits"
	"time"

	cron "github.com/netresearch/go-cron"
)

// month is one calendar month, in wall-clock time.
type month struct {
	start        int64
	length       int
	name         time.Month
	firstWeekday int
}

func monthOf(wall int64) month {
	year, name, _ := instant(wall).Date()
	first := time.Date(year, name, 1, 0, 0, 0, 0, time.UTC)
	return month{first.Unix(), time.Date(year, name+1, 0, 0, 0, 0, 0, time.UTC).Day(), name, int(first.Weekday())}
}

func (m month) end() int64 { return m.start + int64(m.length)*day }

// inSomeMonth reports whether any month satisfies holds.
// In 28 years, every month starts on every weekday with every length.
func inSomeMonth(holds func(month) bool) bool {
	for m := monthOf(0); m.start < 28*366*day; m = monthOf(m.end()) {
		if holds(m) {
			return true
		}
	}
	return false
}

// nearestWeekday moves a day of the month off the weekend, without leaving the month.
func (m month) nearestWeekday(n int) int {
	switch weekday := time.Weekday((m.firstWeekday + n - 1) % 7); {
	case n > m.length:
		return 0
	case weekday == time.Saturday && n == 1:
		return 3
	case weekday == time.Saturday:
		return n - 1
	case weekday == time.Sunday && n == m.length:
		return n - 2
	case weekday == time.Sunday:
		return n + 1
	}
	return n
}

// daysIn returns the days of a month on which the cron fires; bit 0 is the 1st.
func (c *cronExpr) daysIn(m month) uint32 {
	if c.months&(1<<m.name) == 0 {
		return 0
	}
	bit := func(n int) uint64 { return 1 << max(n, 0) >> 1 } // of day n; none if n is below 1
	byDate := uint64(c.monthDays)
	for _, special := range c.specialDays {
		switch special.Type {
		case cron.DomLast, cron.DomLastOffset:
			byDate |= bit(m.length - special.N)
		case cron.DomLastWeekday:
			byDate |= bit(m.nearestWeekday(m.length))
		case cron.DomNearestWeekday:
			byDate |= bit(m.nearestWeekday(special.N))
		}
	}
	const sixWeeks = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 | 1<<35
	byWeekday := uint64(c.weekdays) * sixWeeks >> m.firstWeekday
	for _, nth := range c.nthWeekdays {
		first := 1 + (nth.Weekday-m.firstWeekday+7)%7
		if nth.N < 0 {
			byWeekday |= bit(first + (m.length-first)/7*7)
		} else {
			byWeekday |= bit(first + (nth.N-1)*7)
		}
	}
	days := byDate & byWeekday
	if c.eitherDay {
		days = byDate | byWeekday
	}
	return uint32(days & (1<<m.length - 1))
}

// matcher finds the wall-clock times that a cron selects. It jumps by bit masks where the library's own
// search steps through days, hours and minutes, which is too slow for planning a year of many Schedules.
// Its loops end because parseCron accepts only a cron that recurs.
type matcher struct {
	*cronExpr
	month month
	days  uint32
}

// seek moves to the month of wall, and returns its day (0 is the 1st), hour and minute.
func (m *matcher) seek(wall int64) (d, h, n int) {
	if wall < m.month.start || wall >= m.month.end() {
		m.month = monthOf(wall)
		m.days = m.daysIn(m.month)
	}
	minutes := uint32(wall-m.month.start) / minute
	return int(minutes / (24 * 60)), int(minutes / 60 % 24), int(minutes % 60)
}

func (m *matcher) wallAt(d, h, n int) int64 {
	return m.month.start + int64(d*day+h*hour+n*minute)
}

// next returns the first match after wall.
func (m *matcher) next(wall int64) int64 {
	firstHour, firstMinute := lowest(m.hours, 0), lowest(m.minutes, 0)
	for wall += minute; ; wall = m.month.end() {
		d, h, n := m.seek(wall)
		today := m.days>>d&1 != 0
		switch {
		case today && m.hours>>h&1 != 0 && m.minutes>>n != 0:
			return m.wallAt(d, h, lowest(m.minutes, n))
		case today && m.hours>>(h+1) != 0:
			return m.wallAt(d, lowest(m.hours, h+1), firstMinute)
		case m.days>>(d+1) != 0:
			return m.wallAt(lowest(m.days, d+1), firstHour, firstMinute)
		}
	}
}

// previous returns the last match at or before wall.
func (m *matcher) previous(wall int64) int64 {
	lastHour, lastMinute := highest(m.hours, 23), highest(m.minutes, 59)
	for ; ; wall = m.month.start - 1 {
		d, h, n := m.seek(wall)
		today := m.days>>d&1 != 0
		switch {
		case today && m.hours>>h&1 != 0 && highest(m.minutes, n) >= 0:
			return m.wallAt(d, h, highest(m.minutes, n))
		case today && highest(m.hours, h-1) >= 0:
			return m.wallAt(d, highest(m.hours, h-1), lastMinute)
		case highest(m.days, d-1) >= 0:
			return m.wallAt(highest(m.days, d-1), lastHour, lastMinute)
		}
	}
}

// lowest is the lowest member of a set that is n or more. There must be one.
func lowest[T uint32 | uint64](set T, n int) int { return n + bits.TrailingZeros64(uint64(set)>>n) }

// highest is the highest member of a set that is n or less, or -1.
func highest[T uint32 | uint64](set T, n int) int { return bits.Len64(uint64(set)&(1<<(n+1)-1)) - 1 }
