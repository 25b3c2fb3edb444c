package webhook

import (
	"context"
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/internal/target"
)

// Admitter returns the amendment of an update of a chosen object, or nil, and what its author should know.
type Admitter func(ref target.Ref, stored, proposed []byte, fieldManager string) (*target.Patch, []string)

// Handle never refuses.
func (admit Admitter) Handle(_ context.Context, request admission.Request) admission.Response {
	var options metav1.UpdateOptions
	_ = json.Unmarshal(request.Options.Raw, &options) // without them the field manager is unnamed
	ref := target.Ref{GroupKind: schema.GroupVersionKind(request.Kind).GroupKind(), Namespace: request.Namespace, Name: request.Name}
	patch, warnings := admit(ref, request.OldObject.Raw, request.Object.Raw, options.FieldManager)
	if patch == nil {
		return admission.Allowed("")
	}
	amended, err := jsonpatch.MergePatch(request.Object.Raw, patch.Merge())
	if err != nil {
		return admission.Allowed("").WithWarnings("Tidetable could not amend this update, and will put back what it holds: " + err.Error())
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, amended).WithWarnings(warnings...)
}
