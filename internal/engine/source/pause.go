package source

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// Pause is a Pause or a ClusterPause. While it lasts no source has any effect.
type Pause struct {
	Key Key
	// Since is zero if it was never created, and Until if it lasts until it is deleted.
	Since, Until   time.Time
	Author, Reason string
}

// CompilePause returns nil for an object that is no pause.
func CompilePause(obj runtime.Object) *Pause {
	kind := v1alpha1.KindPause
	pause, ok := obj.(*v1alpha1.Pause)
	if clusterPause, isClusterPause := obj.(*v1alpha1.ClusterPause); isClusterPause {
		kind, pause = v1alpha1.KindClusterPause, (*v1alpha1.Pause)(clusterPause)
	} else if !ok {
		return nil
	}
	p := &Pause{Key: Key{kind, pause.Namespace, pause.Name}, Author: pause.Annotations[v1alpha1.AuthorAnnotation], Reason: pause.Spec.Reason}
	p.Since = pause.CreationTimestamp.UTC()
	if pause.Spec.Until != nil {
		p.Until = pause.Spec.Until.UTC()
	}
	return p
}

// LastsAt reports whether it has yet to lapse at an instant. A nil pause has lapsed.
func (p *Pause) LastsAt(t time.Time) bool { return p != nil && (p.Until.IsZero() || t.Before(p.Until)) }

// Describe is such as "ClusterPause/pause, by ana, until 2027-03-01T11:00:00Z: outage".
func (p *Pause) Describe(zone *time.Location) string {
	text := p.Key.ID()
	if p.Author != "" {
		text += ", by " + p.Author
	}
	if p.Until.IsZero() {
		text += ", until it is resumed"
	} else {
		text += ", until " + p.Until.In(zone).Format(time.RFC3339)
	}
	if p.Reason != "" {
		text += ": " + p.Reason
	}
	return text
}
