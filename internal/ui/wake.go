package ui

import (
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/source"
)

const maxHours, maxRequestBytes = 7 * 24, 1 << 10

// wakeRequest is what a button sends. Name is that of the Override to extend or end.
type wakeRequest struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Hours     int    `json:"hours"`

	viewer viewer
}

func (r wakeRequest) length() (time.Duration, error) {
	if r.Hours < 1 || r.Hours > maxHours {
		return 0, refusal{http.StatusBadRequest, fmt.Sprintf("hours: %d is out of range; write a number from 1 to %d", r.Hours, maxHours)}
	}
	return time.Duration(r.Hours) * time.Hour, nil
}

// action asks the API server, each time, whether the viewer could have done it with kubectl.
func (a *api) action(needed right, act func(context.Context, wakeRequest) error) http.HandlerFunc {
	attempt := func(w http.ResponseWriter, r *http.Request) error {
		request := wakeRequest{viewer: viewerOf(r)}
		// No form can send this type, and a script of another origin would have to ask first.
		if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
			return refusal{http.StatusUnsupportedMediaType, "Content-Type: write application/json"}
		}
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&request)
		if err != nil || len(validation.IsDNS1123Label(request.Namespace)) > 0 || (needed == toWake) != (request.Name == "") {
			return refusal{http.StatusBadRequest, `write for example {"namespace": "team-a", "hours": 2}, with the "name" of the Override to extend or end`}
		}
		if allowed, err := a.access.review(r.Context(), request.viewer, needed.in(request.Namespace, request.Name)); err != nil {
			return err
		} else if !allowed {
			return refusal{http.StatusForbidden, fmt.Sprintf("you may not %s Overrides in %s; ask for the role tidetable-overrider", needed.verb, request.Namespace)}
		}
		if err := act(r.Context(), request); err != nil {
			return err
		}
		log.FromContext(r.Context()).Info("A viewer changed a wake", "viewer", request.viewer.name, "action", r.URL.Path, "namespace", request.Namespace, "name", request.Name)
		return nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if err := attempt(w, r); err != nil {
			fail(w, r, err)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	}
}

func (a *api) wake(ctx context.Context, r wakeRequest) error {
	length, err := r.length()
	if err != nil {
		return err
	}
	now := a.clock.Now()
	return a.client.Create(ctx, &v1alpha1.Override{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, GenerateName: "wake-", Annotations: map[string]string{v1alpha1.AuthorAnnotation: r.viewer.name}},
		Spec: v1alpha1.OverrideSpec{
			Target: v1alpha1.Target{Selector: &metav1.LabelSelector{}}, Set: v1alpha1.Settings{Original: true}, Until: new(metav1.NewTime(now.Add(length))),
		},
	})
}

func (a *api) extend(ctx context.Context, r wakeRequest) error {
	length, err := r.length()
	if err != nil {
		return err
	}
	return a.edit(ctx, r, func(spec *v1alpha1.OverrideSpec, end time.Time) {
		if !end.IsZero() {
			spec.For, spec.Until = "", new(metav1.NewTime(end.Add(length)))
		}
	})
}

func (a *api) end(ctx context.Context, r wakeRequest) error {
	return a.edit(ctx, r, func(spec *v1alpha1.OverrideSpec, _ time.Time) { spec.Done = true })
}

// edit changes an Override that wakes a whole namespace, and has not ended. Its end is zero if it has none.
func (a *api) edit(ctx context.Context, r wakeRequest, change func(spec *v1alpha1.OverrideSpec, end time.Time)) error {
	stored := &v1alpha1.Override{}
	if err := a.client.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: r.Name}, stored); err != nil {
		return err
	}
	compiled := source.Compile(stored, source.Env{Now: a.clock.Now(), Kinds: a.plans.cache.Kinds()})
	if end := compiled.Lifetime.Until; compiled.State != source.InEffect || !compiled.WakesAll() || !end.IsZero() && !end.After(a.clock.Now()) {
		return refusal{http.StatusConflict, compiled.ID + " has ended, or is no wake of the whole namespace"}
	}
	edited := stored.DeepCopy()
	change(&edited.Spec, compiled.Lifetime.Until)
	// The operator writes the status at any time, so only a change of the spec is a conflict.
	patch, err := json.Marshal([]jsonpatch.Operation{
		jsonpatch.NewOperation("test", "/metadata/generation", stored.Generation), jsonpatch.NewOperation("replace", "/spec", edited.Spec),
	})
	if err != nil {
		return err
	}
	return a.client.Patch(ctx, edited, client.RawPatch(types.JSONPatchType, patch))
}
