package cli

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	ics "github.com/arran4/golang-ical"
	"github.com/google/go-cmp/cmp"
)

func TestPlanJSON(t *testing.T) {
	got := succeed(t, web+webSchedule(officeHours), "plan", "-f", "-", "-n", "shop", "--until", "1d", "-o", "json").stdout
	want := `{"targets": [{"kind": "Deployment", "namespace": "shop", "name": "web", "steps": [
		{"at": "2027-02-01T00:00:00Z", "values": {"replicas": 2}, "because": ["original"]},
		{"at": "2027-02-01T09:00:00Z", "values": {"replicas": 10}, "because": ["Schedule/web/office"]},
		{"at": "2027-02-01T17:00:00Z", "values": {"replicas": 2}, "because": ["original"]}], "savings": null}], "savings": null}`
	if diff := cmp.Diff(canonical(t, []byte(want)), canonical(t, []byte(got))); diff != "" {
		t.Error(diff)
	}
	if got := canonical(t, []byte(succeed(t, web, "plan", "-f", "-", "-o", "json").stdout)); got != `{"savings":null,"targets":[]}` {
		t.Errorf("an empty plan is %s", got)
	}
}

func TestMissingTargets(t *testing.T) {
	for _, c := range []struct{ kind, set, json, table string }{
		{"Deployment", "replicas: 4", `{"replicas":4}`, "replicas=4"},
		{"Deployment", "min: 4", `{"replicas":null}`, "replicas≥4"},
		{"Deployment", "max: 4", `{"replicas":null}`, "replicas≤4"},
		{"Deployment", "min: 2, max: 4", `{"replicas":null}`, "replicas=2..4"},
		{"Deployment", "add: 3", `{"replicas":null}`, "replicas=original+3"},
		{"Deployment", "original: true", `{"replicas":null}`, "replicas=original"},
		{"HorizontalPodAutoscaler", "min: 4", `{"max":null,"min":4}`, "min=4 max≥4"},
		{"ScaledObject", "replicas: 0", `{"max":0,"min":0}`, "min=0 max=0"},
		{"SpannerAutoscaler", "min: 1500", `{"max":null,"min":2000}`, "min=2000 max≥2000"},
		{"CronJob", "suspendJobs: true", `{"suspendJobs":true}`, "suspendJobs=true"},
		{"CronJob", "original: true", `{"suspendJobs":null}`, "suspendJobs=original"},
		{"NodePool", "disruption: [{nodes: 0, reasons: [Drifted]}]", `{"disruption":{"Drifted":"0","Empty":null,"Underutilized":null}}`, "Drifted=0 Empty=original"},
		{"NodePool", "limits: {cpu: 10}", `{"disruption":{"Drifted":null,"Empty":null,"Underutilized":null},"limits":{"cpu":"10"}}`, "disruption=original cpu=10"},
	} {
		t.Run(c.kind+" "+c.set, func(t *testing.T) {
			kind := "Schedule"
			if c.kind == "NodePool" {
				kind = "ClusterSchedule"
			}
			manifest := tidetableYAML(kind, "name: s", "target: {kind: "+c.kind+", name: web}, default: {"+c.set+"}")
			target := planJSON(t, manifest, "-f", "-")[0]
			if got := canonical(t, target.Steps[0].Values); got != c.json || target.Kind != c.kind || target.Name != "web" {
				t.Errorf("%s/%s has %s, want %s", target.Kind, target.Name, got, c.json)
			}
			r := succeed(t, manifest, "plan", "-f", "-")
			contains(t, r.stdout, c.table)
			contains(t, r.stderr, "web is not among the files")
		})
	}
}

func TestWhereOriginalsComeFrom(t *testing.T) {
	asleep := objectYAML("apps/v1", "Deployment", "name: web", "replicas: 0")
	record := func(metadata string) string {
		return tidetableYAML("ScheduledTarget", metadata, `target: {apiVersion: apps/v1, kind: Deployment, name: web},
  objects: [{apiVersion: apps/v1, kind: Deployment, name: web, fields: [{name: replicas, original: "7", held: true, applied: "0"}]}]`)
	}
	crd := objectYAML("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: pools.example.com", `group: example.com, names: {kind: Pool},
  versions: [{name: v1, subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}}]`)
	everywhere := tidetableYAML("ClusterSchedule", "name: s", `target: {kind: Deployment, selector: {},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}}, `+officeHours)
	for name, c := range map[string]struct{ manifests, want string }{
		"a record":           {asleep + record("name: deployment-web") + webSchedule(officeHours), "7"},
		"a misplaced record": {asleep + record("name: other") + webSchedule(officeHours), "0"},
		"an implied namespace": {
			web + objectYAML("apps/v1", "Deployment", "name: api, namespace: other", "replicas: 9") + everywhere, "2"},
		"a CRD's scale path": {
			crd + objectYAML("example.com/v1", "Pool", "name: p", "size: 3") + tidetableYAML("Schedule", "name: s", "target: {apiVersion: example.com/v1, kind: Pool, name: p}, "+officeHours), "3"},
	} {
		t.Run(name, func(t *testing.T) {
			targets := planJSON(t, c.manifests, "-f", "-")
			if len(targets) != 1 || canonical(t, targets[0].Steps[0].Values) != `{"replicas":`+c.want+`}` {
				t.Errorf("want one target with %s replicas, got %s", c.want, targets)
			}
		})
	}
}

func TestTimes(t *testing.T) {
	berlin := web + webSchedule("timeZone: Europe/Berlin, "+officeHours)
	for _, c := range []struct {
		manifests string
		args      []string
		want      string
	}{
		{berlin, nil, "2027-02-01T00:00:00Z"},
		{berlin, []string{"--from", "2027-03-01"}, "2027-02-28T23:00:00Z"},
		{berlin, []string{"--from", "2027-03-01 9:30"}, "2027-03-01T08:30:00Z"},
		{berlin, []string{"--from", "2027-03-01T09:00:00+05:30"}, "2027-03-01T03:30:00Z"},
		{berlin, []string{"--from", "2027-03-01", "--zone", "Asia/Tokyo"}, "2027-02-28T15:00:00Z"},
		{berlin, []string{"--from", "60d"}, "2027-04-01T23:00:00Z"},
		{berlin + tidetableYAML("Schedule", "name: b", "target: {kind: Deployment, name: web}, timeZone: Asia/Tokyo, "+officeHours), []string{"--from", "2027-03-01"}, "2027-03-01T00:00:00Z"},
	} {
		if got := planJSON(t, c.manifests, append(c.args, "-f", "-")...)[0].Steps[0].At; got != c.want {
			t.Errorf("%v starts at %s, want %s", c.args, got, c.want)
		}
	}
}

func TestTable(t *testing.T) {
	got := succeed(t, web+webSchedule("default: {replicas: 0}, "+officeHours), "plan", "-f", "-", "--from", "2027-02-05T06:00", "--until", "2027-02-07").stdout
	want := `Fri 05 Feb 2027 06:00 to Sun 07 Feb 2027 00:00, UTC

Deployment/web in default
Original: replicas=2
Planned:  80 replica-hours against the original 84: 4 saved (-5%)

            00:00    03:00    06:00    09:00    12:00    15:00    18:00    21:00
Fri 05 Feb                    ·········████████████████████████·····················
Sat 06 Feb  ········································································
            replicas:  █ 10   · 0

WHEN              VALUES       BECAUSE
Fri 05 Feb 06:00  replicas=0   Schedule/web/default
Fri 05 Feb 09:00  replicas=10  Schedule/web/office
Fri 05 Feb 17:00  replicas=0   Schedule/web/default
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOverview(t *testing.T) {
	manifests := tidetableYAML("Schedule", "name: all", "target: {kind: Deployment, selector: {}}, default: {replicas: 0}, "+officeHours)
	for i := range 100 {
		manifests += objectYAML("apps/v1", "Deployment", fmt.Sprintf("name: %sapp-%d", strings.Repeat("long-", i%12), i), "replicas: 5")
	}
	for _, length := range []string{"2h", "7d", "30d", "365d"} {
		for line := range strings.Lines(succeed(t, manifests, "plan", "-f", "-", "--until", length).stdout) {
			if utf8.RuneCountInString(line) > 101 {
				t.Fatalf("%s: too wide: %s", length, line)
			}
		}
	}
	contains(t, succeed(t, manifests, "plan", "-f", "-").stdout,
		"deploy/app-0 ·▄▇··▄▇··▄▇··▄▇··▄▇·········", "0-10 400 -52%", "Mon 01 Feb 09:00 100 targets replicas=10 Schedule/all/office",
		"100 targets, 1,000 changes", "40,000 replica-hours against the original 84,000: 44,000 saved (-52%)")
	if one := planJSON(t, manifests, "-f", "-", "deploy/app-12"); len(one) != 1 || one[0].Name != "app-12" {
		t.Errorf("naming a target gave %s", one)
	}
}

func TestICS(t *testing.T) {
	text := succeed(t, web+webSchedule("timeZone: Europe/Berlin, default: {min: 1}, "+officeHours), "plan", "-f", "-", "-o", "ics").stdout
	calendar, err := ics.ParseCalendar(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	uids := map[string]bool{}
	for _, event := range calendar.Events() {
		uids[event.Id()] = true
	}
	if len(uids) != 5 {
		t.Errorf("want five events, each with its own UID:\n%s", text)
	}
	contains(t, text, "DTSTART:20270205T080000Z DTEND:20270205T160000Z SUMMARY:office: Deployment/web min=10")
	later := succeed(t, web+webSchedule("timeZone: Europe/Berlin, "+officeHours), "plan", "-f", "-", "-o", "ics", "--from", "2027-02-05").stdout
	contains(t, later, calendar.Events()[4].Id())
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><img src=x onerror=alert(1)>\r\nEND:VEVENT\r\nBEGIN:VEVENT;a,b\\ \e[2J\u009b\t%s é`
	manifests := web + webSchedule(`rules: [{name: "`+name+`", when: {during: "09:00-17:00"}, set: {min: 5}}]`)
	many := tidetableYAML("Schedule", "name: all", `target: {kind: Deployment, selector: {}}, rules: [{name: "`+name+`", when: {during: "09:00-17:00"}, set: {min: 5}}]`)
	for i := range 9 {
		many += objectYAML("apps/v1", "Deployment", fmt.Sprintf("name: app-%d", i), "")
	}
	outputs := map[string]string{
		"explain":  succeed(t, manifests, "explain", "-f", "-", "deploy/web").stdout,
		"overview": succeed(t, many, "plan", "-f", "-").stdout,
	}
	for _, format := range []string{"table", "wide", "ics"} {
		outputs[format] = succeed(t, manifests, "plan", "-f", "-", "--until", "1d", "-o", format).stdout
	}
	for format, text := range outputs {
		contains(t, text, "<img src=x")
		if strings.ContainsFunc(strings.ReplaceAll(text, "\r\n", ""), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("%s has a control character: %q", format, text)
		}
	}
	calendar, err := ics.ParseCalendar(strings.NewReader(outputs["ics"]))
	if err != nil || len(calendar.Events()) != 1 {
		t.Fatalf("want one event: %v\n%s", err, outputs["ics"])
	}
	contains(t, calendar.Events()[0].GetProperty(ics.ComponentPropertySummary).Value, `\r\nBEGIN:VEVENT;a,b\ \x1b[2J`)
	if page := succeed(t, manifests, "plan", "-f", "-", "-o", "html").stdout; strings.Contains(page, "<img") || strings.Count(page, "</script>") != 2 {
		t.Error("the name became markup")
	}
	if because := planJSON(t, manifests, "-f", "-")[0].Steps[1].Because[0]; !strings.Contains(because, "\r\nEND:VEVENT") {
		t.Errorf("JSON changed the name to %q", because)
	}
}

func TestANodePoolHasAChartForEachReasonUnlessTheyAgree(t *testing.T) {
	plan := func(budget string) string {
		return succeed(t, `
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, spec: {template: {spec: {expireAfter: Never}}}}
---
{apiVersion: tidetable.dev/v1alpha1, kind: ClusterSchedule, metadata: {name: pools}, spec: {target: {kind: NodePool, name: general},
  rules: [{name: quiet, when: {during: "12:00-24:00"}, set: {disruption: [`+budget+`]}}]}}`, "plan", "-f", "-", "--until", "1d").stdout
	}
	const hours = " 00:00 03:00 06:00 09:00 12:00 15:00 18:00 21:00 Mon 01 Feb "
	half, whole := strings.Repeat("█", 36)+strings.Repeat("·", 36), strings.Repeat("█", 72)
	contains(t, plan("{nodes: 0, reasons: [Drifted]}"), "Drifted"+hours+half, "Empty"+hours+whole, "Underutilized"+hours+whole)
	if alike := plan("{nodes: 0}"); strings.Count(alike, "disruption allowed") != 1 || !strings.Contains(alike, half) {
		t.Errorf("got %s", alike)
	}
}

func TestNothingIsPlannedOutsideTheTableOfHolidays(t *testing.T) {
	const file = "../../examples/holidays.yaml"
	succeed(t, "", "plan", "-f", file, "--from", "2050-12-01", "--until", "2050-12-31")
	for _, args := range [][]string{{"plan", "--from", "2050-12-30"}, {"plan", "--from", "2024-12-01"}, {"explain", "deployment/intranet", "--at", "2051-01-06"}} {
		r := tidetable("", append(args, "-f", file)...)
		if contains(t, r.stderr, "the holidays of DE-BY are known only from 2025-01-01 until 2050-12-31"); r.code != 1 || r.stdout != "" {
			t.Errorf("%v: exit %d: %s", args, r.code, r.stdout)
		}
	}
}
