package calendar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"

	"tidetable.dev/tidetable/internal/engine/window"
)

func init() {
	// The library would count days in the process's zone, where a midnight may not exist.
	cal.DefaultLoc = time.UTC
}

// holidaysOf returns those holidays of a country or region whose names the filter keeps.
// A country that is listed only by its regions has the days that all of them share.
func holidaysOf(text string, keeps func(name string) bool) (series, error) {
	code := strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(text)), "_", "-")
	codes := []string{code}
	if regions[code] == nil {
		codes = regionsOf(code)
	}
	if len(codes) == 0 {
		return nil, unknownRegion(text, code)
	}
	return func(year int) []occurrence {
		shared := observed(regions[codes[0]], year)
		for _, other := range codes[1:] {
			otherDays := observed(regions[other], year)
			shared = slices.DeleteFunc(shared, func(o occurrence) bool {
				return !slices.ContainsFunc(otherDays, func(t occurrence) bool { return t.Start.Equal(o.Start) })
			})
		}
		return slices.DeleteFunc(shared, func(o occurrence) bool { return !keeps(o.Name) })
	}, nil
}

// observed returns the days off in a year. A holiday near New Year may be observed in the year before or after its own.
func observed(holidays []*cal.Holiday, year int) []occurrence {
	var found []occurrence
	for _, h := range holidays {
		if h.Type == cal.ObservanceOther {
			continue // eves, half days and days of remembrance, which are not days off by law
		}
		for y := year - 1; y <= year+1; y++ {
			if _, t := h.Calc(y); t.Year() == year {
				start := midnight(wallClock(t))
				found = append(found, wholeDays(h.Name, window.Interval{Start: start, End: start.Add(day)}))
			}
		}
	}
	return found
}

func regionCodes() []string { return slices.Sorted(maps.Keys(regions)) }

func regionsOf(country string) []string {
	return slices.DeleteFunc(regionCodes(), func(code string) bool { return !strings.HasPrefix(code, country+"-") })
}

func unknownRegion(text, code string) error {
	const otherwise = "or list the days under dates or ics"
	country, _, _ := strings.Cut(code, "-")
	if country == "UK" {
		country = "GB"
	}
	if parts := regionsOf(country); len(parts) > 0 || regions[country] != nil {
		return fmt.Errorf("no holidays are known for %q; write %s, %s", text, strings.Join(append([]string{country}, parts...), ", "), otherwise)
	}
	countries := regionCodes()
	for i, known := range countries {
		countries[i], _, _ = strings.Cut(known, "-")
	}
	return fmt.Errorf("no holidays are known for %q; write one of %s, a region such as DE-BY, %s",
		text, strings.Join(slices.Compact(countries), ", "), otherwise)
}
