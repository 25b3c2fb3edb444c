package importer

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/cli/manifest"
	"tidetable.dev/tidetable/internal/engine/window"
)

// checkAnyInput wants findings of one line each, and output that is valid.
func checkAnyInput(t *testing.T, text string, golang bool) {
	docs, _, _ := manifest.Load([]string{"-"}, strings.NewReader(text))
	o := Options{ControllerZone: "Europe/Berlin", Downscaler: Python, Now: sampleMonday}
	if golang {
		o.Downscaler = Go
	}
	result := Convert(docs, o)
	for _, finding := range result.Findings {
		if strings.Contains(finding.String(), "\n") {
			t.Errorf("%q is not one line", finding)
		}
	}
	checkOutput(t, result)
}

// FuzzConvert starts from every tool's samples.
func FuzzConvert(f *testing.F) {
	for _, s := range samples(f) {
		for document := range strings.SplitSeq(s.text, "---\n") {
			f.Add(document, s.options.Downscaler == Go)
		}
	}
	f.Fuzz(checkAnyInput)
}

// FuzzEachImporter keeps the manifests well formed, so that the values reach the importer. $A and $B stand for text, and $N for a number.
func FuzzEachImporter(f *testing.F) {
	tools := []struct{ text, a, b string }{
		{scaledObject("", "cooldownPeriod: $N", `{type: cron, metadata: {timezone: UTC, start: $A, end: $B, desiredReplicas: "3"}}`,
			trigger(utc, "0 12 * * *", "59 23 * * *", 2)), "0 0 * * 1-5", "59 11 * * 1-5"},
		{scaledObject("autoscaling.keda.sh/paused-replicas: $A", "minReplicaCount: $N", trigger(utc, "0 8 * * *", "0 9 * * *", 2), "{type: $B}"), "2", "cpu"},
		{karmadaWith(`name: a, schedule: $A, targetReplicas: $N}, {name: b, schedule: $B, targetReplicas: 1`), "0 8 * * 1-5", "CRON_TZ=Asia/Tokyo @daily"},
		{cronHPAWith(`excludeDates: [$B], jobs: [{name: a, schedule: $A, targetSize: $N}]`), "@date 2026-10-27 21:54:00", "* * * 15 11 *"},
		{nodePoolWith(`nodes: "$N", schedule: $A, duration: $B`), "0 9 * * mon-fri", "8h0m0s"},
		{mercariWith("", "scaledownAllowedTimes: [$A], scaledownStepSize: $B, nodes: {min: 1, max: $N}"), "* 2-4 * * *", "10%"},
		{manifestOf("spanner.mercari.com/v1beta1", "SpannerAutoscaleSchedule", "",
			"spec: {targetResource: a, additionalProcessingUnits: $N, schedule: {cron: $A, duration: $B}}"), "0 2 L * *", "3h"},
		{manifestOf("spanner.mercari.com/v1beta1", "SpannerManualScaling", "", "spec: {targetResource: $A, processingUnits: $N, expiresAt: $B}"), "a", "2027-03-01T00:00:00Z"},
		{sleepInfoWith(`weekdays: $A, sleepAt: $B, wakeUpAt: "08:00"`), "1-5", "20:*/5"},
		{sleepInfoWith(nights + "excludeRef: [{kind: Deployment, name: $A}], patches: [{target: {group: batch, kind: Job}, patch: $B}]"),
			"api", "- {op: add, path: /spec/suspend, value: true}"},
		{manifestOf("apps/v1", "Deployment", `annotations: {downscaler/uptime: $A, downscaler/exclude-until: $B, downscaler/downtime-replicas: "$N"}`, ""),
			"Mon-Fri 08:00-18:00 UTC", "2027-03-01"},
		{manifestOf("helm.toolkit.fluxcd.io/v2", "HelmRelease", "", "spec: {values: {$A: [$B]}}"), "downscaler/uptime", "sleepAt: 20:00"},
	}
	for i, tool := range tools {
		f.Add(uint8(i), tool.a, tool.b, int32(600), false)
	}
	f.Fuzz(func(t *testing.T, which uint8, a, b string, n int32, golang bool) {
		values := strings.NewReplacer("$A", strconv.Quote(a), "$B", strconv.Quote(b), "$N", fmt.Sprint(n))
		checkAnyInput(t, values.Replace(tools[int(which)%len(tools)].text), golang)
	})
}

// FuzzCronAsDuring wants a cron and the `during` that replaces it to hold at the same times.
func FuzzCronAsDuring(f *testing.F) {
	f.Add("30 6 * * 1-5", "0 22 * * 1-5", true)
	f.Add("0 18 * * fri", "0 8 ? * 1", true)
	f.Add("@daily", "16h30m", false)
	f.Add("0 0 * * sat-sun", "1d", false)
	f.Fuzz(func(t *testing.T, a, b string, hasEnd bool) {
		span := v1alpha1.Span{Cron: a, Duration: b, TimeZone: utc}
		if hasEnd {
			span = v1alpha1.Span{Start: a, End: b, TimeZone: utc}
		}
		c := &conversion{input: newInput(nil, Options{})}
		at := fieldRef{doc: &manifest.Document{}}
		original, simple := c.compile(at, span), c.simplify(span)
		if c.refused() || simple.During == "" {
			return
		}
		intervals := func(w window.Window) string {
			from := time.Date(2028, time.February, 23, 0, 0, 0, 0, time.UTC)
			return fmt.Sprint(w.Intervals(from, from.Add(2*week)))
		}
		if got, want := intervals(c.compile(at, simple)), intervals(original); got != want {
			t.Errorf("%+v became %+v:\ngot  %s\nwant %s", span, simple, got, want)
		}
	})
}

func FuzzDownscalerSpans(f *testing.F) {
	f.Add("Mon-Fri 07:30-20:00 Europe/Berlin", "Sat-Sun 22:00-06:00 UTC", uint8(0))
	f.Add("Mon-Fri 07:00-08:00 UTC,Sat-Sat 10:00-24:00 UTC", "Fri-Tue 19:00-20:00 UTC", uint8(2))
	f.Add("2027-01-01T00:00:00+00:00-2027-01-02T00:00:00+00:00", "from 2027-01-01T00:00:00Z", uint8(3))
	f.Fuzz(func(t *testing.T, a, b string, which uint8) {
		first := int(which) % (len(settingKeys) - 1)
		for _, dialect := range []Dialect{"", Python, Go} {
			docs := annotatedDeployment(map[string]string{settingKeys[first]: a, settingKeys[first+1]: b})
			checkOutput(t, Convert(docs, Options{Downscaler: dialect}))
		}
	})
}
