package importer

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"tidetable.dev/tidetable/internal/engine/window"
)

// maxFirings bounds the comparison of two crons.
const maxFirings = 400

// splitZone takes a CRON_TZ= or TZ= prefix off a cron.
func splitZone(text string) (zone, rest string) {
	text = strings.TrimSpace(text)
	for _, prefix := range []string{"CRON_TZ=", "TZ="} {
		if after, ok := strings.CutPrefix(text, prefix); ok {
			zone, rest, _ = strings.Cut(after, " ")
			return zone, strings.TrimSpace(rest)
		}
	}
	return "", text
}

// weekly reports whether a cron is sure to be the same in every week.
func weekly(text string) bool {
	every := func(field string) bool { return field == "*" || field == "?" }
	fields := strings.Fields(text)
	if len(fields) == 5 {
		return every(fields[2]) && every(fields[3]) && !strings.ContainsAny(fields[4], "#Ll")
	}
	return slices.Contains([]string{"@hourly", "@daily", "@midnight", "@weekly"}, text)
}

// parseRobfigCron reads a cron with the library that KEDA, Karmada, Karpenter and kube-green use.
func parseRobfigCron(text string) (*cron.SpecSchedule, error) {
	if strings.Contains(text, "=") {
		return nil, errors.New("a time zone cannot stand here")
	}
	parsed, err := cron.ParseStandard(text)
	if err != nil {
		return nil, err
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("an interval has no fixed times")
	}
	spec.Location = time.UTC
	return spec, nil
}

// cycleEnd is how far two crons must be followed from sampleMonday before their joint pattern repeats.
func cycleEnd(a, b string) time.Time {
	if weekly(a) && weekly(b) {
		return sampleMonday.Add(week + day)
	}
	return sampleMonday.AddDate(4, 0, 0)
}

// cronsAlternate reports whether two crons fire alternately.
func (in *input) cronsAlternate(start, end string) bool {
	r := recurrence{start: start, end: end}
	known, ok := in.alternates.Load(r)
	if !ok {
		known, _ = in.alternates.LoadOrStore(r, alternate(start, end))
	}
	return known.(bool)
}

func alternate(start, end string) bool {
	a, errA := parseRobfigCron(start)
	b, errB := parseRobfigCron(end)
	if errA != nil || errB != nil {
		return true // reported by the caller
	}
	due, next := a.Next(sampleMonday), b.Next(sampleMonday)
	if next.Before(due) {
		a, b, due, next = b, a, next, due
	}
	last := cycleEnd(start, end)
	// One firing beyond the cycle is checked too, since a rare cron may have none within it.
	for range maxFirings {
		again := a.Next(due)
		if due.Equal(next) || !again.After(next) {
			return false
		}
		if due.After(last) {
			break
		}
		a, b, due, next = b, a, next, again
	}
	return true
}

// coincide reports whether two firings are found to fall on the same minute.
func coincide(a, b *firing) bool {
	if a.parsed == nil || b.parsed == nil {
		return a.when.At == b.when.At && a.when.TimeZone == b.when.TimeZone
	}
	x, y := *a.parsed, *b.parsed
	if a.when.TimeZone == b.when.TimeZone && (x.Minute&y.Minute == 0 || x.Hour&y.Hour == 0) {
		return false
	}
	x.Location, _ = window.Zone(a.when.TimeZone)
	y.Location, _ = window.Zone(b.when.TimeZone)
	t, last := x.Next(sampleMonday), cycleEnd(a.when.At, b.when.At)
	for i := 0; i < maxFirings && !t.IsZero() && t.Before(last); i++ {
		next := y.Next(t.Add(-time.Second))
		if next.Equal(t) {
			return true
		}
		x, y, t = y, x, next
	}
	return false
}
