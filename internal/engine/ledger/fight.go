package ledger

import "time"

const (
	freeReverts = 3 // a person who scales twice is not a fight
	maxBackoff  = 5 * time.Minute
	endsAfter   = time.Minute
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
	f.reverts, f.last, f.next = f.reverts+1, now, now
	if f.reverts >= freeReverts {
		f.next = now.Add(min(time.Second<<min(f.reverts-freeReverts, 16), maxBackoff))
	}
}

// end is when the fight is over, if nothing more has to be reverted.
func (f *fight) end() time.Time { return f.next.Add(endsAfter) }

// ongoing is also false once the clock was set back, which must not stretch a backoff.
func (f *fight) ongoing(now time.Time) bool { return !now.Before(f.last) && now.Before(f.end()) }

func (f *fight) backingOff(now time.Time) bool { return f.ongoing(now) && now.Before(f.next) }

// reported is true while conditions and metrics show the fight, between the backoffs too.
func (f *fight) reported(now time.Time) bool { return f.ongoing(now) && f.reverts > freeReverts }
