package queue

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// longestWait is how long bookkeeping gives way entirely. After that it goes on one request at a time.
	longestWait = 30 * time.Second
	gatePoll    = 10 * time.Millisecond
)

// Gate holds bookkeeping back while targets are being written, since priorities do not reach across queues.
type Gate struct {
	writesDue   func() bool
	writing     atomic.Int32
	closedSince atomic.Pointer[time.Time]
	slot        chan struct{}
}

// NewGate returns a gate that is closed while writesDue says so.
func NewGate(writesDue func() bool) *Gate {
	return &Gate{writesDue: writesDue, slot: make(chan struct{}, 1)}
}

// Close keeps the gate closed until the matching Open.
func (g *Gate) Close() { g.writing.Add(1) }

// Open ends one Close.
func (g *Gate) Open() { g.writing.Add(-1) }

// Closed reports whether a write is due or running.
func (g *Gate) Closed() bool { return g.writesDue() || g.writing.Load() > 0 }

// Behind returns a reconcile function that first waits for the gate.
func Behind[K any](g *Gate, reconcile func(context.Context, K) error) func(context.Context, K) error {
	return func(ctx context.Context, key K) error {
		for g.Closed() {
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
				return reconcile(ctx, key)
			case <-time.After(gatePoll):
			}
		}
		g.closedSince.Store(nil)
		return reconcile(ctx, key)
	}
}
