package operator

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"tidetable.dev/tidetable/internal/operator/queue"
)

// Bookkeeping is in no hurry, so it may collect often, which keeps the heap small and unfragmented. An edge may not.
const thriftyGC, hurriedGC = 30, 100

// gcPacer paces the collector, unless GOGC does, and gives the garbage of a burst back to the system once the burst
// is over. An operator is idle nearly all day, and the next edge then also starts with no collection due.
type gcPacer struct{ gate *queue.Gate }

func (gcPacer) NeedLeaderElection() bool { return false }

func (p gcPacer) Start(ctx context.Context) error {
	const poll, idleBytes, worthBytes = 250 * time.Millisecond, 256 << 10, 4 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var before, returnedAt uint64
	for ticks, pace := time.Tick(poll), 0; ; {
		hurried, wanted := p.gate.Closed(), thriftyGC
		if hurried {
			wanted = hurriedGC
		}
		if wanted != pace && os.Getenv("GOGC") == "" {
			pace = wanted
			debug.SetGCPercent(pace)
		}
		metrics.Read(sample)
		allocated, live := sample[0].Value.Uint64(), sample[1].Value.Uint64()
		if !hurried && allocated-before < idleBytes && allocated-returnedAt > max(worthBytes, live/4) {
			debug.FreeOSMemory()
			returnedAt = allocated
		}
		before = allocated
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
}
