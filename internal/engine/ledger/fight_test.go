package ledger

import (
	"slices"
	"testing"
	"time"
)

func TestFight(t *testing.T) {
	var f fight
	var pauses []time.Duration
	now := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	for range 13 {
		f.reverted(now)
		pauses, now = append(pauses, f.next.Sub(now)/time.Second), f.next
	}
	if want := []time.Duration{0, 0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}; !slices.Equal(pauses, want) {
		t.Errorf("the pauses are %d seconds, want %d", pauses, want)
	}
	if !f.backingOff(now.Add(-time.Second)) || f.backingOff(now.Add(-time.Hour)) {
		t.Error("a pause must last until its end, but not through a clock that was set back")
	}
	if f.reverted(now.Add(2 * endsAfter)); f.backingOff(now.Add(2 * endsAfter)) {
		t.Error("a revert after a calm continues the old fight")
	}
}
