package cli

import (
	"time"

	"github.com/spf13/pflag"

	"tidetable.dev/tidetable/internal/engine/timeline"
	"tidetable.dev/tidetable/internal/engine/window"
)

// zoneFlag is the zone in which local times are read and shown.
type zoneFlag string

func (z *zoneFlag) add(flags *pflag.FlagSet, defaultUsage string) {
	flags.StringVar((*string)(z), "zone", "", "The IANA time zone of local times; "+defaultUsage)
}

const sharedZoneUsage = "by default the Schedules' own if they share one, else UTC"

// location returns the zone for these targets. It ignores the machine's, so that the output is the same everywhere.
func (z zoneFlag) location(targets []*timeline.Target) (*time.Location, error) {
	if zones := timeline.Zones(targets); z == "" && len(zones) == 1 {
		return zones[0], nil
	}
	zone, err := window.Zone(string(z))
	if err != nil {
		return nil, invalidf("--zone: %w", err)
	}
	return zone, nil
}

// parseInstant reads a date, a time, "now", or a length of time after base. An absent flag is base.
func parseInstant(flag, text string, base, now time.Time, zone *time.Location) (time.Time, error) {
	switch text {
	case "":
		return base, nil
	case "now":
		return now, nil
	}
	if d, err := window.ParseDuration(text); err == nil {
		wall := base.In(zone)
		if d.Days > 0 {
			_, offset := wall.Zone()
			base = window.Resolve(base.UTC().Add(time.Duration(offset)*time.Second).AddDate(0, 0, d.Days), zone)
		}
		return base.Add(d.Elapsed), nil
	}
	t, err := window.ParseInstant(text, zone)
	if err != nil {
		return t, invalidf("--%s: %w", flag, err)
	}
	return t, nil
}
