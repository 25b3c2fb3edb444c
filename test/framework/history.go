package framework

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// History shows what became of an object, even for an instant.
type History struct {
	cluster       *Cluster
	ref, template string
	first         *unstructured.Unstructured
}

// Follow starts the history of a template.
func (c *Cluster) Follow(ref, template string) *History {
	c.T.Helper()
	return &History{c, ref, template, c.Object(ref)}
}

// Were checks what the template has given from the start until now, without repeats in a row.
func (h *History) Were(want ...string) {
	c, t := h.cluster, h.cluster.T
	t.Helper()
	last, list := c.Object(h.ref), &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(last.GroupVersionKind())
	events := Must(c.Client.Watch(t.Context(), list, client.InNamespace(last.GetNamespace()), client.MatchingFields{"metadata.name": last.GetName()},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: h.first.GetResourceVersion()}}))(t)
	defer events.Stop()
	got := []string{Must(fill(h.first, h.template))(t)}
	for o := h.first; o.GetResourceVersion() != last.GetResourceVersion(); {
		event := <-events.ResultChan()
		if o, _ = event.Object.(*unstructured.Unstructured); o == nil || o.GetName() == "" {
			t.Fatalf("the watch of %s ended with %v", h.ref, event)
		}
		got = append(got, Must(fill(o, h.template))(t))
	}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("%s %s went through %q, want %q", h.ref, h.template, got, want)
	}
}
