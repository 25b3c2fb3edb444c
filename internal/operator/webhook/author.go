package webhook

import (
	"encoding/json"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// recordAuthor makes whoever creates an Override its author, and keeps that through updates. While the webhook is down,
// the chart's policy refuses any other name.
func recordAuthor(request admission.Request) admission.Response {
	var proposed, stored metav1.PartialObjectMetadata
	_ = json.Unmarshal(request.Object.Raw, &proposed) // the API server wrote both
	author := request.UserInfo.Username
	if json.Unmarshal(request.OldObject.Raw, &stored) == nil {
		author = stored.Annotations[v1alpha1.AuthorAnnotation]
	}
	if proposed.Annotations[v1alpha1.AuthorAnnotation] == author {
		return admission.Allowed("")
	}
	if metav1.SetMetaDataAnnotation(&proposed.ObjectMeta, v1alpha1.AuthorAnnotation, author); author == "" {
		delete(proposed.Annotations, v1alpha1.AuthorAnnotation)
	}
	return admission.Patched("", jsonpatch.NewOperation("add", "/metadata/annotations", proposed.Annotations))
}
