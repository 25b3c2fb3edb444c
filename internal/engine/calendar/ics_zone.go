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

// zones reads the times of one VCALENDAR.
type zones struct {
	// defined are its VTIMEZONEs, by TZID in lower case. Each is read when it is first needed.
	defined map[string]func() (*time.Location, error)
	// local is the zone of a time that names none. It is nil, so that such times float, except within a VTIMEZONE.
	local *time.Location
}

func definedZones(calendar *ical.ComponentBase, work *workCounter) zones {
	z := zones{defined: map[string]func() (*time.Location, error){}}
	for _, c := range calendar.Components {
		if definition, ok := c.(*ical.VTimezone); ok {
			id := ical.FromText(component{ComponentBase: &definition.ComponentBase}.text(ical.ComponentPropertyTzid))
			z.defined[strings.ToLower(id)] = sync.OnceValues(func() (*time.Location, error) { return readTimezone(definition, work) })
		}
	}
	return z
}

// named prefers a known name to its VTIMEZONE, which has only the rules of the day on which it was written.
func (z zones) named(id string) (*time.Location, error) {
	if id == "" {
		return z.local, nil
	}
	name := vendorPrefix.ReplaceAllString(id, "")
	iana := ianaNames()[strings.ToLower(name)]
	if read := z.defined[strings.ToLower(id)]; iana == "" && read != nil {
		zone, err := read()
		if err != nil {
			err = fmt.Errorf("the VTIMEZONE %.64q: %w; or write a TZID such as Europe/Berlin", id, err)
		}
		return zone, err
	}
	return window.Zone(cmp.Or(iana, name))
}

// dateTime reads text, which is the value of a property or an item of it.
func (z zones) dateTime(p *ical.IANAProperty, text string) (dateTime, error) {
	zone, err := z.named(strings.TrimSpace(parameter(p, "TZID")))
	if err != nil {
		return dateTime{}, fmt.Errorf("TZID of %s: %w", p.IANAToken, err)
	}
	dt, err := parseDateTime(text, zone)
	if err != nil {
		return dateTime{}, fmt.Errorf("%s: %w", p.IANAToken, err)
	}
	return dt, nil
}
