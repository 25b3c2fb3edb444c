package shrink

import (
	"runtime"
	"testing"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAMapThatEmptiesKeepsTheRestAndLittleElse(t *testing.T) {
	const most, kept = 100_000, 100
	before, m := liveHeap(), map[int]int{}
	for i := range most {
		m[i] = -i
	}
	for i := kept; i < most; i++ {
		Delete(&m, i)
	}
	if grown := liveHeap() - before; grown > 100<<10 || len(m) != kept || m[kept-1] != 1-kept {
		t.Errorf("%d entries take %d bytes", len(m), grown)
	}
}
