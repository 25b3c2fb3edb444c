// Package problem is how every check reports what is wrong with an object.
package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Problem is one refusal or warning. Its message gives the cause and a spelling that works.
type Problem struct {
	Field   string // such as spec.rules[0].when.cron
	Message string
	Warning bool
}

func (p Problem) String() string {
	if p.Field == "" {
		return p.Message
	}
	return p.Field + ": " + p.Message
}

// List collects problems in the order in which they were found.
type List []Problem

// Refuse adds a problem that makes the object invalid.
func (l *List) Refuse(path *field.Path, format string, args ...any) {
	l.add(path, fmt.Sprintf(format, args...), false)
}

// Warn adds a problem that leaves the object valid.
func (l *List) Warn(path *field.Path, format string, args ...any) {
	l.add(path, fmt.Sprintf(format, args...), true)
}

func (l *List) add(path *field.Path, message string, warning bool) {
	p := Problem{Message: message, Warning: warning}
	if path != nil {
		p.Field = path.String()
	}
	*l = append(*l, p)
}

// Refused reports whether any problem is more than a warning.
func (l List) Refused() bool {
	return slices.ContainsFunc(l, func(p Problem) bool { return !p.Warning })
}

// Err joins the refusals, or is nil.
func (l List) Err() error {
	if !l.Refused() {
		return nil
	}
	return errors.New(strings.Join(l.texts(false), "; "))
}

// Warnings returns the text of each warning.
func (l List) Warnings() []string { return l.texts(true) }

func (l List) texts(warning bool) []string {
	var texts []string
	for _, p := range l {
		if p.Warning == warning {
			texts = append(texts, p.String())
		}
	}
	return texts
}
