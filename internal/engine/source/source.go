// Package source compiles Schedules, ClusterSchedules and Overrides, which are the sources of a target's values.
// It decides, for the operator and the preview alike, whether a source is in effect, absent or unknown.
package source

import (
	"strings"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
	"tidetable.dev/tidetable/internal/engine/problem"
)

// Key names a source.
type Key struct{ Kind, Namespace, Name string }

// ID is the name under which records list the source, such as "Schedule/shop".
func (k Key) ID() string { return k.Kind + "/" + k.Name }

// ParseID names the source of an ID, or of a rule's ID, that is in a record of the namespace.
func ParseID(namespace, id string) Key {
	kind, rest, _ := strings.Cut(id, "/")
	name, _, _ := strings.Cut(rest, "/")
	if kind == v1alpha1.KindClusterSchedule {
		namespace = ""
	}
	return Key{kind, namespace, name}
}

// State says what a source means for its targets.
type State int

const (
	// InEffect is a source whose rules apply.
	InEffect State = iota
	// Absent is a source that is suspended or done, even if it is invalid. Its targets are released.
	Absent
	// Unknown is a source that cannot be evaluated. The targets that it had stay as they are.
	Unknown
)

// Why a source cannot be evaluated. These are reasons of its Ready condition.
const (
	ReasonInvalid         = "Invalid"
	ReasonCalendarMissing = "CalendarMissing"
	// ReasonProgressing is given while it is not yet known whether one of the Ambiguous kinds exists.
	ReasonProgressing = "Progressing"
)

// Source is one generation of a source, compiled. It is never modified.
type Source struct {
	Key Key
	*plan.RuleSet
	Selector

	State State
	// Reason and Message say why it cannot be evaluated, and are empty if it can.
	Reason, Message string
	Problems        problem.List

	// Calendars are those that a Schedule reads.
	Calendars []CalendarUse
	// Lifetime is when an Override holds.
	Lifetime plan.Lifetime
	// Author made an Override, and is "" if that is unknown.
	Author string
}

// MaySelect reports whether the source has targets, or would have if it could be evaluated.
func (s *Source) MaySelect() bool { return s.State != Absent && s.valid }

// Dense reports whether evaluating the source may take a noticeable time.
func (s *Source) Dense() bool { return s.State == InEffect && s.RuleSet.Dense() }

// cannotEvaluate keeps the first reason.
func (s *Source) cannotEvaluate(reason, message string) {
	if s.Reason == "" {
		s.Reason, s.Message = reason, message
	}
}

func (s *Source) decideState(absent bool) {
	if err := s.Problems.Err(); err != nil {
		s.Reason, s.Message = ReasonInvalid, err.Error()
	}
	switch {
	case absent:
		s.State = Absent
	case s.Reason != "":
		s.State = Unknown
	}
}
