package controller

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type settableClock struct{ shift atomic.Int64 }

func (c *settableClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.shift.Load())) }
func (c *settableClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func TestAlarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock, start := &settableClock{}, time.Now()
		rung := make(chan string, 10)
		a := newAlarm(clock, func(keys []string) { rung <- slices.Min(keys) })
		go a.run(t.Context(), func() { rung <- "went back" })
		expect := func(want string, by time.Duration) {
			t.Helper()
			if got := <-rung; got != want || time.Since(start) > by || time.Since(start) <= by-tick {
				t.Fatalf("%q rang after %v, want %q after %v", got, time.Since(start), want, by)
			}
		}

		a.set("moved", start.Add(time.Second), true)
		a.set("moved", start.Add(time.Hour), true)
		a.set("cleared", start.Add(time.Second), true)
		a.set("cleared", time.Time{}, false)
		a.set("never", start.AddDate(7000, 0, 0), false)
		a.set("exact", start.Add(1234*time.Millisecond), true)
		expect("exact", 1234*time.Millisecond)
		if time.Since(start) != 1234*time.Millisecond || a.edgeWithin(time.Minute) || !a.edgeWithin(time.Hour) {
			t.Fatalf("after %v the next edge is at %v", time.Since(start), a.edge)
		}

		synctest.Wait()
		clock.shift.Store(int64(2 * time.Hour))
		expect("moved", 1234*time.Millisecond+tick)
		synctest.Wait()
		clock.shift.Store(0)
		expect("went back", 1234*time.Millisecond+2*tick)
	})
}

func TestGate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(func() bool { return false })
		g.close()
		var working atomic.Int32
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range 3 {
			go func() {
				_ = g.pass(ctx, func() error {
					working.Add(1)
					<-ctx.Done()
					return nil
				})
			}()
		}
		expect := func(after time.Duration, want int32) {
			t.Helper()
			if time.Sleep(after); working.Load() != want {
				t.Fatalf("%d are at work, want %d", working.Load(), want)
			}
		}
		expect(longestWait-time.Second, 0)
		expect(2*time.Second, 1)
		g.open()
		expect(2*gatePoll, 3)
	})
}
