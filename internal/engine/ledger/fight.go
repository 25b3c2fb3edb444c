package ledger

import "time"

const (
	freeReverts  = 3 // a person who scales twice is not a fight
	longestPause = 5 * time.Minute
	calmAfter    = time.Minute
)

// fight slows down the reverts against a writer that insists.
type fight struct {
	reverts    int
	last, next time.Time // the latest revert, and the earliest for another
}

func (f *fight) reverted(now time.Time) {
	if !f.ongoing(now) {
		f.reverts = 0
	}
	if f.reverts, f.last, f.next = f.reverts+1, now, now; f.reverts >= freeReverts {
		f.next = now.Add(min(time.Second<<min(f.reverts-freeReverts, 16), longestPause))
	}
}

// over is when the fight counts as ended, if nothing more has to be reverted.
func (f *fight) over() time.Time { return f.next.Add(calmAfter) }

// ongoing is also false once the clock was set back, which must not stretch a pause.
func (f *fight) ongoing(now time.Time) bool { return !now.Before(f.last) && now.Before(f.over()) }

func (f *fight) pausing(now time.Time) bool { return f.ongoing(now) && now.Before(f.next) }

func (f *fight) raging(now time.Time) bool { return f.ongoing(now) && f.reverts > freeReverts }
