package controlplane

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// JSONPath fills in a template as kubectl does. A missing field gives no text.
func JSONPath(o *unstructured.Unstructured, template string) (string, error) {
	path := jsonpath.New(o.GetName()).AllowMissingKeys(true)
	if err := path.Parse(template); err != nil {
		return "", err
	}
	var text strings.Builder
	err := path.Execute(&text, o.Object)
	return text.String(), err
}

// History shows what became of an object, even for an instant.
type History struct {
	client   client.WithWatch
	first    *unstructured.Unstructured
	template string
}

// Follow starts the history of a JSONPath template on the object that has this kind and name.
func (u *User) Follow(ctx context.Context, o *unstructured.Unstructured, template string) (*History, error) {
	h := &History{client: u.Client, first: o.DeepCopy(), template: template}
	return h, u.Client.Get(ctx, client.ObjectKeyFromObject(o), h.first)
}

// Values replays a watch from the start until now, and returns what the template gave, without repeats in a row.
func (h *History) Values(ctx context.Context) ([]string, error) {
	last := h.first.DeepCopy()
	if err := h.client.Get(ctx, client.ObjectKeyFromObject(last), last); err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(last.GroupVersionKind())
	events, err := h.client.Watch(ctx, list, client.InNamespace(last.GetNamespace()), client.MatchingFields{"metadata.name": last.GetName()},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: h.first.GetResourceVersion()}})
	if err != nil {
		return nil, err
	}
	defer events.Stop()
	var values []string
	for o := h.first; ; {
		value, err := JSONPath(o, h.template)
		if values = append(values, value); err != nil || o.GetResourceVersion() == last.GetResourceVersion() {
			return slices.Compact(values), err
		}
		event := <-events.ResultChan()
		if o, _ = event.Object.(*unstructured.Unstructured); o == nil || o.GetName() == "" {
			return nil, fmt.Errorf("the watch of %s ended with %v", last.GetName(), event)
		}
	}
}
