package calendar

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	ical "github.com/arran4/golang-ical"
	"github.com/samber/lo"
)

const (
	// firstZoneYear is the year before which a VTIMEZONE's changes are not kept. Outlook's rules start in 1601.
	firstZoneYear = 1970
	// These hold for real zones, and windows rely on them.
	maxOffset         = 14 * time.Hour
	minBetweenChanges = 7 * day
)

// offsetChange is an instant, and the offsets from UTC before and after it, all in seconds.
type offsetChange struct {
	at       int64
	from, to int32
}

// readTimezone makes a zone of a VTIMEZONE, as Outlook writes one under a name of its own.
func readTimezone(definition *ical.VTimezone, work *workCounter) (*time.Location, error) {
	var all []offsetChange
	for _, observance := range definition.Components {
		changes, err := readObservance(&ical.ComponentBase{Properties: observance.UnknownPropertiesIANAProperties()}, work)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	if len(all) == 0 {
		return nil, errors.New("it has no STANDARD part; export the file again")
	}
	slices.SortStableFunc(all, func(a, b offsetChange) int { return cmp.Compare(a.at, b.at) })
	changes := []offsetChange{{at: all[0].at - int64(minBetweenChanges.Seconds()), to: all[0].from}}
	for _, c := range all {
		switch last := &changes[len(changes)-1]; {
		case time.Unix(c.at, 0).UTC().Year() < firstZoneYear:
			last.to = c.to
		case c.to == last.to:
		case c.at-last.at < int64(minBetweenChanges.Seconds()):
			return nil, errors.New("its offset changes twice within a week; check its rules")
		default:
			changes = append(changes, c)
		}
	}
	return zoneWith(changes)
}

// readObservance returns the changes of a STANDARD or a DAYLIGHT, which recur as an event does.
func readObservance(observance *ical.ComponentBase, work *workCounter) ([]offsetChange, error) {
	c := component{ComponentBase: observance}
	from, errFrom := parseOffset(c.text("TZOFFSETFROM"))
	to, errTo := parseOffset(c.text("TZOFFSETTO"))
	if err := cmp.Or(errFrom, errTo); err != nil {
		return nil, err
	}
	c.zones.local = time.FixedZone("", int(from))
	set, err := readRecurrenceSet(c, work)
	if err != nil {
		return nil, err
	}
	starts := lo.Map(set.dates, func(date listedDate, _ int) int64 { return set.key(date.wall) })
	for _, rule := range set.rules {
		for year := max(rule.first.Year(), firstZoneYear-1); year <= min(rule.last.Year(), lastCountedYear); year++ {
			found, err := set.startsOf(rule, year, work)
			if err != nil {
				return nil, err
			}
			starts = append(starts, found...)
		}
	}
	return lo.Map(starts, func(at int64, _ int) offsetChange { return offsetChange{at, from, to} }), nil
}

func parseOffset(text string) (int32, error) {
	t, err := time.Parse(lo.Ternary(len(text) > len("-0700"), "-070000", "-0700"), text)
	_, seconds := t.Zone()
	if err != nil || (time.Duration(seconds)*time.Second).Abs() > maxOffset {
		return 0, fmt.Errorf("%.20q is not an offset; write TZOFFSETFROM and TZOFFSETTO as +0100", text)
	}
	return int32(seconds), nil
}

// zoneWith writes the changes as a zone file (RFC 8536), from which alone Go makes a zone. The first offset also holds before them.
func zoneWith(changes []offsetChange) (*time.Location, error) {
	offsets := lo.UniqMap(changes, func(c offsetChange, _ int) int32 { return c.to })
	if len(offsets) > 255 {
		return nil, errors.New("it has over 255 offsets; check its parts")
	}
	header := func(data []byte, changes, offsets, nameBytes int) []byte {
		data = append(append(data, "TZif2"...), make([]byte, 15+3*4)...)
		for _, count := range []int{changes, offsets, nameBytes} {
			data = binary.BigEndian.AppendUint32(data, uint32(count))
		}
		return data
	}
	changes = changes[1:]
	data := header(header(nil, 0, 0, 0), len(changes), 1+len(offsets), 1) // the part with 32-bit times is empty
	for _, c := range changes {
		data = binary.BigEndian.AppendUint64(data, uint64(c.at))
	}
	for _, c := range changes {
		data = append(data, byte(1+slices.Index(offsets, c.to)))
	}
	for _, offset := range append([]int32{offsets[0]}, offsets...) {
		data = append(binary.BigEndian.AppendUint32(data, uint32(offset)), 0, 0)
	}
	return time.LoadLocationFromTZData("", append(data, 0))
}
