package controller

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
	reasonInvalid  = "Invalid"
	reasonCheck    = "CheckTheSpec"
	shownMessages  = 3
	longestMessage = 1024
)

// verdict is the Ready condition.
type verdict struct {
	ok, stalled     bool
	reason, message string
}

// conditions edits a status's list.
type conditions struct {
	list       *[]metav1.Condition
	generation int64
	now        time.Time
}

func (c conditions) set(kind string, holds bool, reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(c.list, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: shorten(message, 4*longestMessage),
		ObservedGeneration: c.generation, LastTransitionTime: metav1.NewTime(c.now.Truncate(time.Second)),
	})
}

// while keeps a condition that is present only while there is something to say.
func (c conditions) while(kind, reason, message string) {
	if message == "" {
		meta.RemoveStatusCondition(c.list, kind)
	} else {
		c.set(kind, true, reason, message)
	}
}

func (c conditions) ready(v verdict) {
	c.set(v1alpha1.ConditionReady, v.ok, v.reason, v.message)
	if !v.stalled {
		v.message = ""
	}
	c.while(v1alpha1.ConditionStalled, v.reason, v.message)
}

// summary keeps a status small, however many targets have something to say.
func summary(messages []string) string {
	slices.Sort(messages)
	messages = slices.Compact(messages)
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
