package operator

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"tidetable.dev/tidetable/internal/operator/queue"
)

// Collecting often keeps the heap small, but would slow an edge down.
const idleGCPercent, edgeGCPercent = 30, 100

// gcPacer sets the collector's pace, unless GOGC does, and returns the garbage of a burst to the system afterwards.
// GOMEMLIMIT acts only near the pod's limit: with that alone, 1,000 Schedules kept 92 MiB resident, against 79.
type gcPacer struct{ gate *queue.Gate }

// NeedLeaderElection is false, since a standby has garbage too.
func (gcPacer) NeedLeaderElection() bool { return false }

func (p gcPacer) Start(ctx context.Context) error {
	const poll, idleBytes, minGarbage = 250 * time.Millisecond, 256 << 10, 4 << 20
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var before, returnedAt uint64
	for ticks, pace := time.Tick(poll), 0; ; {
		atEdge, wanted := p.gate.Closed(), idleGCPercent
		if atEdge {
			wanted = edgeGCPercent
		}
		if wanted != pace && os.Getenv("GOGC") == "" {
			pace = wanted
			debug.SetGCPercent(pace)
		}
		metrics.Read(sample)
		allocated, live := sample[0].Value.Uint64(), sample[1].Value.Uint64()
		if !atEdge && allocated-before < idleBytes && allocated-returnedAt > max(minGarbage, live/4) {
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
