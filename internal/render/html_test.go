//go:build unix

package render

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/internal/cli/importer"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/cli/preview"
	"tidetable.dev/tidetable/internal/engine/window"
)

// planOf starts on the Wednesday before Easter and the clock change, in Berlin.
func planOf(t *testing.T, manifests string, days int) Plan {
	t.Helper()
	berlin, _ := window.Zone("Europe/Berlin")
	from := time.Date(2027, 3, 24, 0, 0, 0, 0, berlin)
	p, _, err := preview.Files([]string{"-"}, strings.NewReader(manifests), preview.Options{Now: from, Namespace: "default"}, importer.Options{})
	if err != nil || manifest.Refused(p.Findings) {
		t.Fatal(err, p.Findings)
	}
	return Plan{Targets: p.Targets, From: from, Until: from.AddDate(0, 0, days), Now: from.Add(14 * time.Hour), Zone: berlin}
}

const (
	body = "document.body.textContent.slice(0, document.body.textContent.indexOf('{\"from\"'))"
	tip  = `document.getElementById("tip").hidden ? "hidden" : document.getElementById("tip").innerText`
)

func TestPage(t *testing.T) {
	b := newBrowser(t)

	shop, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	b.prefer("light")
	b.open(planOf(t, string(shop), 9), 1200, 812)
	b.expect(`document.querySelectorAll("svg").length`, "3")
	b.expect(body, "Karfreitag", "clocks +1h", "office-hours", "easter-sale", "Replica-hours saved2,071 (54%)", "900 saved")
	b.expect(`document.querySelectorAll("line.now").length`, "3")

	b.hover(1, 2.5/9)
	b.expect(tip, "min=3 max=30", "because Schedule/shop/default", "Calendar/holidays: Karfreitag")
	b.hover(1, 3.6/9)
	b.expect(tip, "Sat 27 Mar 10:00 to Sat 27 Mar 20:00", "min=18 max=30", "because Override/easter-sale")
	b.photograph("timeline")
	background := `getComputedStyle(document.body).backgroundColor`
	b.expect(background, "rgb(244, 246, 249)")
	b.prefer("dark")
	b.expect(background, "rgb(14, 19, 25)")
	b.photograph("dark")
	b.eval(`document.getElementById("theme").click()`)
	b.expect(background, "rgb(244, 246, 249)")

	b.call("Input.dispatchMouseEvent", params{"type": "mouseMoved", "x": 1, "y": 1})
	b.eval(`document.getElementById("theme").focus()`)
	b.press("Tab", "Tab", "Tab", "ArrowRight")
	b.expect(tip, "Wed 24 Mar 07:00 to Wed 24 Mar 20:00", "replicas=6", "because original")
	b.press("End")
	b.expect(tip, "Thu 1 Apr 20:00 onward", "ClusterSchedule/dev/asleep")
	b.choose("zone", "Asia/Tokyo")
	b.press("ArrowLeft")
	b.expect(tip, "Thu 1 Apr 14:00 to Fri 2 Apr 03:00")
	b.expect(`document.querySelectorAll("line.clock").length`, "0")
	b.press("Escape")
	b.expect(tip, "hidden")

	b.choose("zone", "Europe/Berlin")
	b.choose("span", "86400")
	for range 5 {
		b.eval(`document.getElementById("later").click()`)
	}
	b.eval(`document.getElementById("earlier").click()`)
	b.expect(body, "Sun 28 Mar03:00", "clocks +1h")
	b.photograph("day")
}

func TestPageWithAThousandTargets(t *testing.T) {
	var manifests strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&manifests, `---
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: app-%[1]d, namespace: team-%[2]d}, spec: {
  target: {kind: Deployment, name: app-%[1]d}, rules: [{name: night, when: {during: "20:%02[2]d-07:00"}, set: {replicas: 0}}]}}
`, i, i/20)
	}
	b := newBrowser(t)
	b.open(planOf(t, manifests.String(), 365), 1200, 790)
	b.expect(`document.getElementById("count").textContent`, "1,000")
	b.expect(`(n => n > 0 && n < 20)(document.querySelectorAll("svg").length)`, "true")
	b.photograph("year")

	b.press("/")
	b.call("Input.insertText", params{"text": "TEAM-38 app-777"})
	b.expect(`document.getElementById("count").textContent`, "1 of 1,000")
	b.expect(`document.querySelector("section:not([hidden])").textContent`, "Deployment/app-777", "original", "clocks −1h")
	b.choose("span", "604800")
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 420, "height": 600, "deviceScaleFactor": 1, "mobile": false})
	b.expect(`document.documentElement.scrollWidth <= 420 && document.querySelector("section:not([hidden]) svg").clientWidth < 420`, "true")
	b.photograph("narrow")
	b.call("Input.insertText", params{"text": "x"})
	b.expect(`document.body.innerText`, "No target matches")
}

func TestPageKeepsNamesAsText(t *testing.T) {
	const name = `</script><img src=x onerror=alert(1)><!--`
	b := newBrowser(t)
	b.open(planOf(t, `
apiVersion: tidetable.dev/v1alpha1
kind: Calendar
metadata: {name: days}
spec:
  ics: "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;VALUE=DATE:20270324\nSUMMARY:<b>`+name+`\nEND:VEVENT\nEND:VCALENDAR\n"
---
apiVersion: tidetable.dev/v1alpha1
kind: Schedule
metadata: {name: s}
spec:
  target: {kind: Deployment, name: web}
  rules: [{name: "`+name+`", when: {calendar: days}, set: {replicas: 1}}]
`, 1), 1200, 790)
	b.expect(`document.querySelectorAll("svg").length`, "1")
	b.hover(0, 0.5)
	b.expect(tip, "because Schedule/s/"+name, "Calendar/days: <b>"+name)
	b.expect(`document.querySelectorAll("img, b").length + " " + document.scripts.length`, "0 2")
}

func TestEmptyPage(t *testing.T) {
	b := newBrowser(t)
	b.open(planOf(t, "", 7), 1200, 790)
	b.expect(`document.body.innerText`, "No target matches")
}
