package webhook

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/object"
)

// Admitter returns the amendment of an update of a chosen object, or nil, and what its author should know.
type Admitter func(ref object.Ref, stored, proposed []byte, fieldManager string) (*object.Patch, []string)

// Handle never refuses. A nil Admitter amends no deploy.
func (admit Admitter) Handle(_ context.Context, request admission.Request) admission.Response {
	if request.Kind.Group == v1alpha1.GroupVersion.Group && request.Kind.Kind == v1alpha1.KindOverride {
		return recordAuthor(request)
	}
	if admit == nil {
		return admission.Allowed("")
	}
	var options metav1.UpdateOptions
	_ = json.Unmarshal(request.Options.Raw, &options) // without them the field manager is unnamed
	ref := object.Ref{GroupKind: schema.GroupVersionKind(request.Kind).GroupKind(), Namespace: request.Namespace, Name: request.Name}
	patch, warnings := admit(ref, request.OldObject.Raw, request.Object.Raw, options.FieldManager)
	if patch == nil {
		return admission.Allowed("")
	}
	return admission.Patched("", patch.Operations(request.Object.Raw)...).WithWarnings(warnings...)
}
