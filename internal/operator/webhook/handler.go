package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// handler answers with the Reviewer's refusals and warnings, and adds none.
type handler struct {
	scheme *runtime.Scheme
	review Reviewer
}

func (h handler) Handle(ctx context.Context, request admission.Request) admission.Response {
	if !declaresSpec(request) {
		return admission.Allowed("")
	}
	object, err := h.decode(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	problems := h.review(ctx, object)
	response := admission.Allowed("")
	if err := problems.Err(); err != nil {
		response = admission.Denied(err.Error())
	}
	return response.WithWarnings(problems.Warnings()...)
}

func (h handler) decode(request admission.Request) (client.Object, error) {
	blank, err := h.scheme.New(schema.GroupVersionKind(request.Kind))
	if err != nil {
		return nil, err
	}
	object, ok := blank.(client.Object)
	if !ok {
		return nil, fmt.Errorf("a %s cannot be reviewed", request.Kind.Kind)
	}
	return object, json.Unmarshal(request.Object.Raw, object)
}

// declaresSpec reports whether a request brings a spec that has not been stored yet. An invalid object may
// have been stored while the webhook was down, and it must stay possible to label, end and delete it.
func declaresSpec(request admission.Request) bool {
	if request.Operation != admissionv1.Update {
		return request.Operation == admissionv1.Create
	}
	// Raw fields compare even where a value does not decode; the API server writes both objects alike.
	var stored, proposed struct {
		Spec map[string]json.RawMessage `json:"spec"`
	}
	if json.Unmarshal(request.OldObject.Raw, &stored) != nil || json.Unmarshal(request.Object.Raw, &proposed) != nil {
		return true
	}
	if request.Kind.Kind == v1alpha1.KindOverride {
		delete(stored.Spec, "done")
		delete(proposed.Spec, "done")
		// The operator pins the start that a length counts from.
		if stored.Spec["for"] != nil && stored.Spec["from"] == nil {
			delete(proposed.Spec, "from")
		}
	}
	return !maps.EqualFunc(stored.Spec, proposed.Spec, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}
