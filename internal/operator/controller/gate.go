package controller

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// quietBeforeEdge lets bookkeeping that is under way end before an edge.
	quietBeforeEdge = 500 * time.Millisecond
	// longestWait is how long bookkeeping gives way entirely; after that it goes on one request at a time.
	longestWait = 30 * time.Second
	gatePoll    = 10 * time.Millisecond
)

// gate holds bookkeeping back while target writes are due or running. Queue priorities do not reach across queues.
type gate struct {
	due         func() bool
	running     atomic.Int32
	closedSince atomic.Pointer[time.Time]
	slot        chan struct{}
}

func newGate(due func() bool) *gate { return &gate{due: due, slot: make(chan struct{}, 1)} }

// close keeps the gate closed until open is called.
func (g *gate) close() { g.running.Add(1) }
func (g *gate) open()  { g.running.Add(-1) }

func (g *gate) closed() bool { return g.due() || g.running.Load() > 0 }

// pass waits for its turn, then does the work.
func (g *gate) pass(ctx context.Context, work func() error) error {
	for g.closed() {
		g.closedSince.CompareAndSwap(nil, new(time.Now()))
		var slot chan struct{} // nil is never ready
		if since := g.closedSince.Load(); since != nil && time.Since(*since) > longestWait {
			slot = g.slot
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case slot <- struct{}{}:
			defer func() { <-slot }()
			return work()
		case <-time.After(gatePoll):
		}
	}
	g.closedSince.Store(nil)
	return work()
}
