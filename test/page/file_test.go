package page

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	clocktesting "k8s.io/utils/clock/testing"

	"tidetable.dev/tidetable/internal/cli"
	"tidetable.dev/tidetable/test/framework"
)

// openPlan starts on the Wednesday before Easter and the clock change, in Berlin.
func (b tab) openPlan(manifests string, days int) {
	b.t.Helper()
	var page, messages strings.Builder
	args := strings.Fields(fmt.Sprintf("tidetable plan -f - -o html --zone Europe/Berlin --from 2027-03-24 --until %dd", days))
	clock := clocktesting.NewFakeClock(time.Date(2027, 3, 24, 13, 0, 0, 0, time.UTC))
	if cli.Main(b.t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(manifests), Out: &page, ErrOut: &messages}, clock) != 0 {
		b.t.Fatal(messages.String())
	}
	file := filepath.Join(b.t.TempDir(), "plan.html")
	framework.Check(b.t, os.WriteFile(file, []byte(page.String()), 0o600))
	b.do(chromedp.Navigate("file://" + file))
}

func (b tab) openShop() {
	b.openPlan(framework.RepositoryFile(b.t, "test/page/testdata/shop.yaml"), 9)
	b.expect(`document.querySelectorAll("svg").length`, "3")
}

func TestMouseAndThemes(t *testing.T) {
	b := newTab(t)
	b.prefer("light")
	b.openShop()
	b.expect(body, "Good Friday", "clocks +1h", "office-hours", "easter-sale", "900 saved", "money only when nodes go")
	b.expect(totals, "Replica-hours saved 2,071 (54%)", "Core-hours saved 450", "GiB-hours saved 900", "Worth, if nodes go 18.04")
	b.expect(`document.querySelectorAll("line.now").length`, "3")

	b.hover(1, 2.5/9)
	b.expect(tip, "min=3 max=30", "because Schedule/shop/default", "Calendar/holidays: Good Friday / Karfreitag")
	b.hover(1, 3.6/9)
	b.expect(tip, "HorizontalPodAutoscaler/shop in prod", "min=18 max=30", "because Override/easter-sale",
		"from Sat 27 Mar 2027 10:00:00 +01:00", "until Sat 27 Mar 2027 20:00:00 +01:00, Europe/Berlin")
	b.photograph("timeline")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 1, 1))
	b.expect(tip, "hidden")

	b.expect(background, light)
	b.prefer("dark")
	b.expect(background, dark)
	b.do(chromedp.Click("#theme"))
	b.expect(background, light)
}

func TestANodePoolHasALineForEachReason(t *testing.T) {
	b := newTab(t)
	b.openShop()
	b.expect(texts("section:first-child .label"), "[Drifted|Empty|Underutilized|")
	const turns = `[...document.querySelectorAll("section:first-child .line.level:not(.unknown)")].map(line =>
		[...line.getAttribute("d").matchAll(/,(\d+)V(\d+)/g)].filter(([, from, to]) => from !== to).length)`
	b.expect(turns, "12,2,12") // five working days, and Easter, which alone freezes Empty
}

func TestKeyboard(t *testing.T) {
	b := newTab(t)
	b.openShop()
	b.do(chromedp.Focus("#theme"), chromedp.KeyEvent(kb.Tab+kb.Tab+kb.Tab+kb.ArrowRight))
	b.expect(tip, "Deployment/checkout", "from Wed 24 Mar 2027 07:00:00", "replicas=6", "because original")
	b.do(chromedp.KeyEvent(strings.Repeat(kb.ArrowRight, 4)))
	b.expect(tip, "from Thu 25 Mar 2027 20:00:00", "Calendar/holidays: Good Friday / Karfreitag")
	b.do(chromedp.KeyEvent(kb.End))
	b.expect(tip, "from Thu 1 Apr 2027 20:00:00 +02:00", "until Fri 2 Apr 2027 07:00:00", "ClusterSchedule/dev/asleep")
	b.choose("zone", "Asia/Tokyo")
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.expect(tip, "from Thu 1 Apr 2027 14:00:00 +09:00", "Asia/Tokyo")
	b.expect(`document.querySelectorAll("line.clock").length`, "0")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.expect(tip, "hidden")
}

func TestPhone(t *testing.T) {
	b := newTab(t)
	b.usePhone()
	b.prefer("dark")
	b.openShop()
	b.do(chromedp.TapXY(b.pointOn(1, 3.6/9)))
	b.expect(tip, "because Override/easter-sale")
	b.expect(`(box => box.left >= 0 && box.right <= 375 && box.top >= 0 && box.bottom <= 740)(document.getElementById("tip").getBoundingClientRect())`, "true")
	b.expect(texts("section:nth-child(2) .tick"), "[24|25|26|27|28|29|30|31|1]")
	b.expect(texts("section:first-child .label"), "|Underutilized|easter-freeze|quiet-days]")
	b.expect(`document.documentElement.scrollWidth`, "375")
	b.photograph("phone")
	b.do(chromedp.Tap("section:nth-child(2) h3"))
	b.expect(tip, "hidden")
}

func TestTheDayAndTheViewAreKept(t *testing.T) {
	const shown = `document.getElementById("shown").textContent + "."`
	b := newTab(t)
	b.openShop()
	b.choose("span", "day")
	for range 5 {
		b.do(chromedp.Click("#later"))
	}
	b.do(chromedp.Click("#earlier"))
	b.expect(body, "clocks +1h")
	for _, zone := range []string{"America/Los_Angeles", "Pacific/Auckland"} {
		b.choose("zone", zone)
		b.expect(shown, "Sun 28 Mar 2027.")
	}
	b.search("shop")
	b.do(chromedp.Click("#theme"), chromedp.Reload())
	b.expect(shown+` + document.getElementById("zone").value + document.getElementById("search").value`, "Sun 28 Mar 2027.Pacific/Aucklandshop")
	b.expect(totals, "1 of 3")
	b.expect(background, dark)
}

func TestSearch(t *testing.T) {
	var manifests strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&manifests, `---
{apiVersion: tidetable.dev/v1alpha1, kind: Schedule, metadata: {name: app-%[1]d, namespace: team-%[2]d}, spec: {
  target: {kind: Deployment, name: app-%[1]d}, rules: [{name: night, when: {during: "20:%02[2]d-07:00"}, set: {replicas: 0}}]}}
`, i, i/20)
	}
	b := newTab(t)
	b.openPlan(manifests.String()+"---\n"+framework.RepositoryFile(t, "test/page/testdata/shop.yaml"), 365)
	b.expect(totals, "Targets 1,003 ")
	b.expect(`(n => n > 0 && n < 20)(document.querySelectorAll("svg").length)`, "true")
	b.do(chromedp.ScrollIntoView("footer"))
	b.expect(`document.querySelectorAll("article").length > 30`, "true")

	b.do(chromedp.KeyEvent("/"))
	b.expect(`document.activeElement.id`, "search")
	b.search("TEAM-38 app-777")
	b.expect(texts("h3"), "[Deployment/app-777]")
	for search, found := range map[string]string{"team-1": "20", "team-1/": "20", "eam-1": "220", "karfreitag": "2", "deploy/shop": "1", "hpa/shop": "1", "deploy/app-77": "11"} {
		b.search(search)
		b.expect(totals, "Targets "+found+" of")
	}
	b.search("app")
	b.choose("namespace", "team-1")
	b.expect(texts("h2"), "[team-1]")
	b.search("nothing")
	b.expect(body, "No target matches")
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><img src=x onerror=alert(1)><!--{{.Data}}`
	b := newTab(t)
	b.openPlan(`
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
`, 1)
	b.expect(`document.querySelectorAll("svg").length`, "1")
	b.hover(0, 0.5)
	b.expect(tip, "because Schedule/s/"+name, "Calendar/days: <b>"+name)
	b.expect(`document.querySelectorAll("img, b").length + " " + document.scripts.length`, "0 2")
}

func TestEmptyPlan(t *testing.T) {
	b := newTab(t)
	b.openPlan("", 7)
	b.expect(body, "No target matches")
}
