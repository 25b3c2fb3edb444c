package window

import (
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// These repeat the CRD's schema, since files are validated with no API server.
const (
	maxExcepts        = 32
	maxDates          = 1000
	maxDateLength     = 64
	maxPatternLength  = 256
	maxDurationLength = 32
	maxNameLength     = 253
	maxZoneLength     = 64

	maxDuration = 366 * 24 * time.Hour
)

// withinLimits refuses what is past a limit, before any work is spent on it.
func (c *compiler) withinLimits(s *v1alpha1.Span, excepts int, path *field.Path) bool {
	before := len(c.problems)
	for _, f := range [...]struct {
		key, text string
		limit     int
	}{
		{"during", s.During, maxPatternLength}, {"cron", s.Cron, maxPatternLength}, {"duration", s.Duration, maxDurationLength},
		{"start", s.Start, maxPatternLength}, {"end", s.End, maxPatternLength}, {"at", s.At, maxPatternLength},
		{"calendar", s.Calendar, maxNameLength}, {"from", s.From, maxDateLength}, {"until", s.Until, maxDateLength},
		{"timeZone", s.TimeZone, maxZoneLength},
	} {
		if tooLong(f.text, f.limit) {
			refuseLength(path.Child(f.key), f.limit, &c.problems)
		}
	}
	if excepts > maxExcepts {
		c.problems.Refuse(path.Child("except"), "has %d items; list at most %d, with days together under dates or in a Calendar", excepts, maxExcepts)
	}
	return len(c.problems) == before
}

// CheckListLimits refuses a list with too many items, or with one that is too long, as a schema would.
func CheckListLimits(texts []string, maxItems, maxLength int, path *field.Path, problems *problem.List) bool {
	if len(texts) > maxItems {
		problems.Refuse(path, "has %d items; list at most %d", len(texts), maxItems)
		return false
	}
	for i, text := range texts {
		if tooLong(text, maxLength) {
			refuseLength(path.Index(i), maxLength, problems)
			return false
		}
	}
	return true
}

func tooLong(text string, maxLength int) bool { return utf8.RuneCountInString(text) > maxLength }

func refuseLength(path *field.Path, maxLength int, problems *problem.List) {
	problems.Refuse(path, "is too long; write at most %d characters", maxLength)
}
