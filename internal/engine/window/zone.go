package window

import (
	_ "embed"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines and images that have no zone files

	"tidetable.dev/tidetable/internal/engine/problem"
)

//go:generate go run zones_generate.go

// zoneList has the names in Go's own zone database. Only these are accepted, so that a name which works
// on one machine ("localtime", or "europe/berlin" on macOS) does not fail on another.
//
//go:embed zones.txt
var zoneList string

var (
	zoneNames   = strings.Fields(zoneList)
	loadedZones sync.Map
)

// ZoneNames lists the names that Zone accepts.
func ZoneNames() iter.Seq[string] { return slices.Values(zoneNames) }

// Zone returns the zone with an IANA name; "" is UTC. The error offers the name that was meant.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if _, known := slices.BinarySearch(zoneNames, name); !known {
		return nil, unknownZone(name)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, err
	}
	shared, _ := loadedZones.LoadOrStore(name, zone)
	return shared.(*time.Location), nil
}

func unknownZone(name string) error {
	const advice = `write an IANA name such as "Europe/Berlin" or "UTC"`
	if strings.EqualFold(name, "local") {
		return fmt.Errorf("time zone %q would depend on the machine; %s", name, advice)
	}
	if meant := suggestZone(name); meant != "" {
		return fmt.Errorf("unknown time zone %q; did you mean %q?", name, meant)
	}
	return fmt.Errorf("unknown time zone %.64q; %s", name, advice)
}

var abbreviations = map[string]string{
	"Z": "UTC", "BST": "Europe/London", "WEST": "Europe/Lisbon", "CEST": "Europe/Berlin", "MEZ": "Europe/Berlin",
	"MESZ": "Europe/Berlin", "EEST": "Europe/Athens", "MSK": "Europe/Moscow", "ET": "America/New_York",
	"EDT": "America/New_York", "CT": "America/Chicago", "CST": "America/Chicago", "CDT": "America/Chicago",
	"MT": "America/Denver", "MDT": "America/Denver", "PT": "America/Los_Angeles", "PST": "America/Los_Angeles",
	"PDT": "America/Los_Angeles", "BRT": "America/Sao_Paulo", "IST": "Asia/Kolkata", "SGT": "Asia/Singapore",
	"HKT": "Asia/Hong_Kong", "JST": "Asia/Tokyo", "KST": "Asia/Seoul", "AEST": "Australia/Sydney",
	"AEDT": "Australia/Sydney", "NZST": "Pacific/Auckland", "NZDT": "Pacific/Auckland", "SAST": "Africa/Johannesburg",
}

var utcOffset = regexp.MustCompile(`^(?:UTC|GMT)?_?([+-])0?(\d\d??)(?::?00)?$`)

// suggestZone returns the IANA name that was most likely meant, or "".
func suggestZone(name string) string {
	if len(name) > maxZoneLength {
		return ""
	}
	typed := strings.ToUpper(strings.Join(strings.Fields(name), "_"))
	if meant, ok := abbreviations[typed]; ok {
		return meant
	}
	if m := utcOffset.FindStringSubmatch(typed); m != nil {
		// IANA's fixed zones have the opposite sign: UTC+2 is Etc/GMT-2.
		fixed := "Etc/GMT" + map[string]string{"+": "-", "-": "+"}[m[1]] + m[2]
		if slices.Contains(zoneNames, fixed) {
			return fixed
		}
	}
	city := func(zone string) string { return zone[strings.LastIndex(zone, "/")+1:] }
	if i := slices.IndexFunc(zoneNames, func(z string) bool { return strings.EqualFold(z, typed) }); i >= 0 {
		return zoneNames[i]
	}
	if i := slices.IndexFunc(zoneNames, func(z string) bool { return strings.EqualFold(city(z), city(typed)) }); i >= 0 {
		return zoneNames[i]
	}
	if !strings.Contains(typed, "/") {
		return "" // a short word is close to too many names
	}
	return problem.Closest(typed, zoneNames)
}
