package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/samber/lo"
)

type settableClock struct{ shift atomic.Int64 }

func (c *settableClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.shift.Load())) }
func (c *settableClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func TestAlarm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clock, start := &settableClock{}, time.Now()
		rung := make(chan string, 10)
		a := NewAlarm(clock, func(_ Priority, keys ...string) { rung <- slices.Min(keys) }, func() { rung <- "went back" })
		go func() { _ = a.Start(t.Context()) }()
		expect := func(want string, by time.Duration) {
			t.Helper()
			if got := <-rung; got != want || time.Since(start) > by || time.Since(start) <= by-tick {
				t.Fatalf("%q rang after %v, want %q after %v", got, time.Since(start), want, by)
			}
		}

		a.SetEdge("moved", start.Add(time.Second), true)
		a.SetEdge("moved", start.Add(time.Hour), true)
		a.SetEdge("cleared", start.Add(time.Second), true)
		a.SetEdge("cleared", time.Time{}, false)
		a.SetEdge("never", start.AddDate(7000, 0, 0), false)
		a.SetEdge("exact", start.Add(1234*time.Millisecond), true)
		expect("exact", 1234*time.Millisecond)
		if time.Since(start) != 1234*time.Millisecond || a.EdgeWithin(time.Minute) || !a.EdgeWithin(time.Hour) {
			t.Fatalf("after %v the next edge is at %v", time.Since(start), a.nextEdge)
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
		g := NewGate(func() bool { return false })
		g.Close()
		var working atomic.Int32
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range 3 {
			go func() {
				_ = Behind(g, func(context.Context, string) error {
					working.Add(1)
					<-ctx.Done()
					return nil
				})(ctx, "")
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
		g.Open()
		expect(2*gatePoll, 3)
	})
}

func TestAnEdgeComesFirstAndARetryLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		q := New("test", 1, HalfTheTime(func(_ context.Context, key string) error {
			order = append(order, key)
			if time.Sleep(time.Second); len(order) == 1 {
				return errors.New("failed")
			}
			return nil
		}))
		q.Enqueue(Resync, "resync")
		q.Enqueue(Edit, "edit")
		q.Enqueue(Edge, "edge")
		ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
		defer cancel()
		if err := Run(ctx, q); err != nil || !slices.Equal(order, []string{"edge", "edit", "resync", "edge"}) {
			t.Errorf("reconciled %q, then %v", order, err)
		}
	})
}

func TestAGroupThatHangsLeavesWorkersForTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hanging, tries, others atomic.Int32
		q := New("test", 4, func(_ context.Context, key int) error {
			if key >= 100 {
				others.Add(1)
				return nil
			}
			tries.Add(1)
			hanging.Add(1)
			defer hanging.Add(-1)
			time.Sleep(10 * time.Millisecond)
			return errors.New("timed out")
		}).ShareWorkers(2, func(key int) string { return fmt.Sprint(key / 100) })
		q.Enqueue(Edge, lo.Range(50)...)
		q.Enqueue(Resync, lo.RangeFrom(100, 50)...)
		go func() { _ = q.Start(t.Context()) }()
		if synctest.Wait(); hanging.Load() != 2 || others.Load() != 50 {
			t.Errorf("%d hang, and %d others are done", hanging.Load(), others.Load())
		}
		// Each is tried again after 0.1, 0.2, 0.4 s and so on, although it waits for a worker in between.
		if time.Sleep(time.Minute); tries.Load() != 50*10 {
			t.Errorf("%d tries in a minute", tries.Load())
		}
	})
}
