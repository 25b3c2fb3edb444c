// Package render shows a preview: as a table, JSON, a web page, a calendar or an explanation.
//
// Each format writes to a bufio.Writer and flushes it. That keeps its first error, so single writes are not checked.
package render

import (
	"io"
	"time"

	"tidetable.dev/tidetable/internal/engine/savings"
	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/parallel"
)

// Plan is what to show.
type Plan struct {
	Targets          []*timeline.Target
	From, Until, Now time.Time
	// Zone is the one in which people read the times.
	Zone *time.Location
	// Width is the number of columns of a terminal.
	Width  int
	Prices savings.Prices
}

// stream renders the targets on every core, and writes them in order, so that only a few are in memory at once.
func (p Plan) stream(w io.Writer, render func(buffer []byte, target int) []byte) {
	buffers := make([][]byte, 32)
	for first := 0; first < len(p.Targets); first += len(buffers) {
		batch := buffers[:min(len(buffers), len(p.Targets)-first)]
		parallel.For(len(batch), func(i int) { batch[i] = render(batch[i][:0], first+i) })
		for _, buffer := range batch {
			_, _ = w.Write(buffer)
		}
	}
}

func mapSlice[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}
