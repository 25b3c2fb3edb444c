package window

import (
	"archive/zip"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Go's own database has shorter tables than a system's, which brings out the bugs of ZoneBounds.
func TestClockInEveryZoneOfBothDatabases(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	embedded, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer embedded.Close()
	if !slices.IsSorted(zoneNames) {
		t.Error("zones.txt is not sorted")
	}
	for _, name := range zoneNames {
		data, err := fs.ReadFile(embedded, name)
		if err != nil {
			t.Fatalf("%v; run go generate", err)
		}
		zone, err := time.LoadLocationFromTZData(name, data)
		if err != nil {
			t.Fatal(err)
		}
		checkClock(t, zone)
		checkClock(t, mustZone(t, name))
	}
}

func checkClock(t *testing.T, zone *time.Location) {
	reading := func(at int64) int64 {
		_, offset := time.Unix(at, 0).In(zone).Zone()
		return at + int64(offset)
	}
	walker := clock{zone: zone}
	for at, last := utc(t, "2021-01-01").Unix(), utc(t, "2042-01-01").Unix(); at < last; at = walker.end {
		if walker.seek(at); walker.end <= at || reading(walker.start)-walker.start != walker.offset {
			t.Fatalf("%s: the period of %v is %+v", zone, instant(at), walker)
		}
		for _, wall := range []int64{reading(at-1) - minute, reading(at-1) + 1, reading(at), reading(at) + 2*hour} {
			got := Resolve(instant(wall), zone).Unix()
			if reading(got) < wall || reading(got-1) >= wall || at <= got && reading(at-1) >= wall {
				t.Fatalf("%s: %v resolves to %v", zone, instant(wall), instant(got))
			}
		}
	}
}

func TestZoneOffersWhatWasMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"America/Sao Paulo": `"America/Sao_Paulo"?`, "America/São_Paulo": `"America/Sao_Paulo"?`, "europe/berlin": `"Europe/Berlin"?`,
		"Berlin": `"Europe/Berlin"?`, "new york": `"America/New_York"?`, "Europe/Berln": `"Europe/Berlin"?`, " Asia/Tokyo": `"Asia/Tokyo"?`,
		"Asia/Istambul": `"Asia/Istanbul"?`, "CEST": `"Europe/Berlin"?`, "pst": `"America/Los_Angeles"?`, "utc": `"UTC"?`,
		"UTC+2": `"Etc/GMT-2"?`, "-03:00": `"Etc/GMT+3"?`, "GMT+10": `"Etc/GMT-10"?`, "+05:30": "IANA name", "UTC+25": "IANA name",
		"Local": "depend on the machine", "localtime": "IANA name", "../../etc/passwd": "IANA name", "Mars/Olympus": "IANA name",
	} {
		if _, err := Zone(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Zone(%q): %v; want %s", typed, err, want)
		}
	}
	for _, meant := range abbreviations {
		mustZone(t, meant)
	}
}
