package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tidetable.dev/tidetable/api/v1alpha1"
)

const (
	shownMessages  = 3
	longestMessage = 1024
)

// Ready is the Ready condition, and with it Stalled.
type Ready struct {
	True, Stalled   bool
	Reason, Message string
}

// Conditions edits the list in a status.
type Conditions struct {
	List       *[]metav1.Condition
	Generation int64
	Now        time.Time
}

// Set sets a condition that is always present.
func (c Conditions) Set(conditionType string, isTrue bool, reason, message string) {
	status := metav1.ConditionFalse
	if isTrue {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(c.List, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: shorten(message, 4*longestMessage),
		ObservedGeneration: c.Generation, LastTransitionTime: metav1.NewTime(c.Now.Truncate(time.Second)),
	})
}

// setOrRemove sets a condition that is present only while it has a message.
func (c Conditions) setOrRemove(conditionType, reason, message string) {
	if message == "" {
		meta.RemoveStatusCondition(c.List, conditionType)
	} else {
		c.Set(conditionType, true, reason, message)
	}
}

// SetReady sets Ready and Stalled.
func (c Conditions) SetReady(ready Ready) {
	c.Set(v1alpha1.ConditionReady, ready.True, ready.Reason, ready.Message)
	if !ready.Stalled {
		ready.Message = ""
	}
	c.setOrRemove(v1alpha1.ConditionStalled, ready.Reason, ready.Message)
}

// SetWarnings sets Warning, or removes it if there are none.
func (c Conditions) SetWarnings(warnings []string) {
	c.setOrRemove(v1alpha1.ConditionWarning, "CheckTheSpec", join(warnings))
}

// join keeps a status small, however many targets have something to say.
func join(messages []string) string {
	messages = slices.Compact(slices.Sorted(slices.Values(messages)))
	if more := len(messages) - shownMessages; more > 0 {
		messages = append(messages[:shownMessages], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(messages, "; ")
}

func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return strings.ToValidUTF8(text[:length], "") + "..."
}

// Time returns an instant as a status stores it; nil for zero.
func Time(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}

// Targets writes a number of them, such as "1 target".
func Targets(n int32) string {
	if n == 1 {
		return "1 target"
	}
	return fmt.Sprintf("%d targets", n)
}
