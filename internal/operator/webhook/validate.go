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
	"tidetable.dev/tidetable/internal/engine/problem"
)

// ValidateFunc finds the problems of a typed v1alpha1 object, from that object alone.
type ValidateFunc func(object client.Object) problem.List

// validator is the validating webhook. It denies an object that has errors, and passes on its warnings.
type validator struct {
	scheme   *runtime.Scheme
	validate ValidateFunc
}

func (v validator) Handle(_ context.Context, request admission.Request) admission.Response {
	if !changesSpec(request) {
		return admission.Allowed("")
	}
	object, err := v.decode(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	problems := v.validate(object)
	response := admission.Allowed("")
	if err := problems.Err(); err != nil {
		response = admission.Denied(err.Error())
	}
	return response.WithWarnings(problems.Warnings()...)
}

func (v validator) decode(request admission.Request) (client.Object, error) {
	empty, err := v.scheme.New(schema.GroupVersionKind(request.Kind))
	if err != nil {
		return nil, err
	}
	object, ok := empty.(client.Object)
	if !ok {
		return nil, fmt.Errorf("a %s cannot be reviewed", request.Kind.Kind)
	}
	return object, json.Unmarshal(request.Object.Raw, object)
}

// changesSpec reports whether a request creates an object or changes its spec. An invalid object may
// have been stored while the webhook was down, and it must stay possible to label, end and delete it.
func changesSpec(request admission.Request) bool {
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
		// The operator sets `from` when only `for` is given.
		if stored.Spec["for"] != nil && stored.Spec["from"] == nil {
			delete(proposed.Spec, "from")
		}
	}
	return !maps.EqualFunc(stored.Spec, proposed.Spec, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
}
