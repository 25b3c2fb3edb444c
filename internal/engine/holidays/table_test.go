package holidays

import (
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
)

func checksum(days []time.Time) uint32 {
	dates := lo.Uniq(lo.Map(days, func(day time.Time, _ int) string { return day.Format(time.DateOnly) }))
	slices.Sort(dates)
	return crc32.ChecksumIEEE([]byte(strings.Join(dates, " ")))
}

// The checksums are taken from the library itself, and not from the table.
func TestEveryRegionHasTheLibrarysDays(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(string(lo.Must(os.ReadFile("testdata/checksums.txt")))), "\n")[1:]
	countries := 0
	for _, want := range lines {
		r, err := Find(strings.Fields(want)[0])
		if err != nil {
			t.Fatal(err)
		}
		var off, working []time.Time
		for year := r.FirstYear - 1; year <= r.LastYear+1; year++ {
			working = append(working, r.WorkingDays(year)...)
			for _, h := range r.Holidays {
				off = append(off, h.In(year)...)
			}
		}
		if got := fmt.Sprintf("%s %d %d %08x %08x", r.Code, r.FirstYear, r.LastYear, checksum(off), checksum(working)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if len(r.Code) == 2 {
			countries++
		}
	}
	if countries != 250 || len(zipped) >= 1_000_000 {
		t.Errorf("the table has %d countries in %d bytes", countries, len(zipped))
	}
}

func TestEveryReleasedCodeIsKnown(t *testing.T) {
	for country, subdivisions := range map[string]string{
		"":    "AR AT AU BE BG BJ BR CA CH CY CZ DE DK ECB EE ES FI FR GB GR HR HU ID IE IS IT JP KE LT LU LV MT MW MX NC NL NO NZ PL PT RO RS RU SE SI SK TH UA US ZA",
		"AU-": "ACT NSW NT QLD SA TAS VIC WA", "GB-": "ENG WLS",
		"CH-": "AG AI AR BE BL BS FR GE GL GR JU LU NE NW OW SG SH SO SZ TG TI UR VD VS ZG ZH",
		"DE-": "BB BE BW BY HB HE HH MV NI NW RP SH SL SN ST TH",
	} {
		for code := range strings.FieldsSeq(subdivisions) {
			if r, err := Find(country + code); err != nil || r.LastYear < 2040 {
				t.Errorf("%s%s: %v", country, code, err)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for _, code := range []string{"DE-BY", "IT"} { // Italy's file is the largest
		b.Run(code, func(b *testing.B) {
			for b.Loop() {
				lo.Must(Find(code))
			}
		})
	}
}
