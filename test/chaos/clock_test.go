//go:build unix

package chaos

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// shiftedClock is an operator's clock: the real one plus the duration in a file, so that all jump together.
type shiftedClock struct {
	clock.RealClock
	path string
}

func (c shiftedClock) Now() time.Time {
	text, readErr := os.ReadFile(c.path)
	shift, err := time.ParseDuration(string(text))
	if err != nil {
		panic(errors.Join(readErr, err))
	}
	return time.Now().Round(0).Add(shift)
}

func (c shiftedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// wallClock sets the operators' clock, and remembers what it has shown.
type wallClock struct {
	path string

	mu      sync.Mutex
	periods []period
}

// period is the real time during which a shift may have been read. Neighbours overlap while the file is replaced.
type period struct {
	from, until time.Time
	shift       time.Duration
}

func (c *wallClock) jump(by time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := &c.periods[len(c.periods)-1]
	next := period{from: time.Now(), shift: last.shift + by}
	err := errors.Join(os.WriteFile(c.path+".next", []byte(next.shift.String()), 0o600), os.Rename(c.path+".next", c.path))
	last.until = time.Now()
	c.periods = append(c.periods, next)
	return err
}

func (c *wallClock) now() time.Time { return c.at(time.Now()) }

// at is what the clock showed at a real instant.
func (c *wallClock) at(t time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.periods, func(e period) bool { return e.until.IsZero() || t.Before(e.until) })
	return t.Add(c.periods[i].shift).UTC()
}

// readings returns every second that the clock has shown between two real instants. Edges are on whole seconds.
func (c *wallClock) readings(since, until time.Time) []time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	var seconds []time.Time
	for _, e := range c.periods {
		if e.until.IsZero() || e.until.After(until) {
			e.until = until
		}
		if e.from.Before(since) {
			e.from = since
		}
		if e.until.Before(e.from) {
			continue
		}
		for t := e.from.Add(e.shift).Truncate(time.Second); !t.After(e.until.Add(e.shift)); t = t.Add(time.Second) {
			seconds = append(seconds, t)
		}
	}
	return seconds
}
