package window

import (
	"fmt"
	"strings"
	"time"
)

var (
	localLayouts  = []string{"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05"}
	offsetLayouts = []string{"2006-1-2T15:04:05Z07:00", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z0700", "2006-1-2T15:04Z0700"}
)

// firstYear is the earliest that is accepted. One before it, such as 0027, is most likely a typo.
const firstYear = 1900

// ParseInstant reads "2027-03-01", "2027-03-01T09:00" or RFC 3339. It is in zone unless it has an offset.
func ParseInstant(text string, zone *time.Location) (time.Time, error) {
	clean := strings.ToUpper(strings.Replace(normalize(text), " ", "T", 1))
	for _, layout := range localLayouts {
		if t, err := time.Parse(layout, clean); err == nil && t.Year() >= firstYear {
			return Resolve(t, zone), nil
		}
	}
	for _, layout := range offsetLayouts {
		if t, err := time.Parse(layout, clean); err == nil && t.Year() >= firstYear {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is not a date or time that exists; write "2027-03-01", "2027-03-01T09:00" or "2027-03-01T09:00:00+01:00"`, text)
}
