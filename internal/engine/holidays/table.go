// Package holidays has the public holidays and working days of every country and its subdivisions.
// They are from vacanza/holidays, whose licence is in the table. `make holidays` writes it.
package holidays

import (
	"archive/zip"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"
)

//go:embed table.zip
var zipped string

// table has a file for each country, so that only those in use are read.
var table = sync.OnceValue(func() fs.FS { return lo.Must(zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))) })

// country is one file of the table.
type country struct {
	FirstYear, LastYear int
	Regions             map[string]Region
	Holidays            []Holiday
}

var separators = strings.NewReplacer("_", "-", " ", "-")

// Find returns the country or the subdivision that has a code, in any case.
func Find(text string) (*Region, error) {
	code := separators.Replace(strings.ToUpper(strings.TrimSpace(text)))
	countryCode, _, _ := strings.Cut(code, "-")
	c := readCountry(countryCode)
	r, known := c.Regions[code]
	if !known {
		return nil, fmt.Errorf("no holidays are known for %q; write %s, or list the days under dates or ics", text, suggest(countryCode))
	}
	r.Code, r.FirstYear, r.LastYear = code, c.FirstYear, c.LastYear
	r.Holidays = slices.DeleteFunc(c.Holidays, func(h Holiday) bool { return !slices.Contains(h.Regions, code) })
	return &r, nil
}

// readCountry returns a country without regions if the table lacks it.
func readCountry(code string) (c country) {
	if content, err := fs.ReadFile(table(), code+".json"); err == nil {
		lo.Must0(json.Unmarshal(content, &c))
	}
	return c
}

func suggest(countryCode string) string {
	if regions := readCountry(lo.Ternary(countryCode == "UK", "GB", countryCode)).Regions; len(regions) > 0 {
		return strings.Join(slices.Sorted(maps.Keys(regions)), ", ")
	}
	return "the two letters of a country's ISO 3166 code, such as DE, or a subdivision's, such as DE-BY"
}
