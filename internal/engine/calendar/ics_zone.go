package calendar

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	ical "github.com/arran4/golang-ical"

	"tidetable.dev/tidetable/internal/engine/window"
)

var vendorPrefix = regexp.MustCompile(`(?i)^/(?:[^/]+\.[a-z]+/[^/]+/)?`)

// ianaNames has the IANA name for each TZID that is known, in lower case.
var ianaNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{
		"tzone://microsoft/utc": "UTC",
		// Only this zone has two Windows names, and the library would list either.
		"kamchatka standard time": "Asia/Kamchatka", "russia time zone 11": "Asia/Kamchatka",
	}
	for name := range window.ZoneNames() {
		// The library lists the Windows names only by their zones, of which it reads just the name.
		if windows, ok := ical.IANAToWindowsTimezone(time.FixedZone(name, 0)); ok {
			names[strings.ToLower(windows)] = name
		}
		names[strings.ToLower(name)] = name
	}
	return names
})

// zoneOf returns the zone of a property, or nil if it names none.
func zoneOf(p *ical.IANAProperty) (zone *time.Location, err error) {
	if id := strings.TrimSpace(parameter(p, "TZID")); id != "" {
		name := vendorPrefix.ReplaceAllString(id, "")
		if zone, err = window.Zone(cmp.Or(ianaNames()[strings.ToLower(name)], name)); err != nil {
			err = fmt.Errorf("TZID of %s: %w", p.IANAToken, err)
		}
	}
	return zone, err
}
