package spanner

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidetable.dev/tidetable/api/v1alpha1"
)

// identity is who calls Google for an object.
type identity struct {
	key         serviceAccountKey // zero: the operator's own identity
	impersonate string
}

// identify returns the identity that an object asks for, if it may use it. The Secret is read every time,
// which is how a rotated key takes effect.
func (r *reconciler) identify(ctx context.Context, object *v1alpha1.SpannerAutoscaler) (id identity, err error) {
	if credentials := object.Spec.Credentials; credentials != nil {
		id.impersonate = credentials.Impersonate
		if credentials.SecretRef != nil {
			id.key, err = r.readKey(ctx, object.Namespace, *credentials.SecretRef)
			return id, err
		}
	}
	if needed := grantFor(object); !slices.ContainsFunc(r.grants, needed.coveredBy) {
		return id, conditionErrorf(unauthorized, reasonNotGranted, "the operator's own Google identity is not granted for this; "+
			"give a key in spec.credentials.secretRef, or ask an administrator for --spanner-grant=%s", needed)
	}
	return id, nil
}

func (r *reconciler) readKey(ctx context.Context, namespace string, ref v1alpha1.SecretKeyRef) (key serviceAccountKey, err error) {
	const field = "spec.credentials.secretRef"
	var secret corev1.Secret
	switch err := r.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &secret); {
	case apierrors.IsForbidden(err):
		return key, conditionErrorf(unauthorized, reasonSecretForbidden, "%s: the operator may not read Secret %s; "+
			"ask an administrator to add %s to the Helm value spanner.secretNamespaces", field, ref.Name, namespace)
	case apierrors.IsNotFound(err):
		return key, conditionErrorf(unauthorized, reasonSecretMissing, "%s.name: there is no Secret %s in this namespace; "+
			"run kubectl create secret generic %[2]s -n %s --from-file=%s=KEY_FILE", field, ref.Name, namespace, ref.Key)
	case err != nil:
		return key, fmt.Errorf("reading Secret %s: %w", ref.Name, err)
	}
	data, found := secret.Data[ref.Key]
	if !found {
		return key, conditionErrorf(unauthorized, reasonSecretMissing, "%s.key: Secret %s has no entry %s; "+
			"kubectl describe secret %[2]s -n %[4]s lists its entries", field, ref.Name, ref.Key, namespace)
	}
	key, err = parseKey(data)
	if err != nil {
		return key, conditionErrorf(unauthorized, reasonKeyRefused, "%s: %s in Secret %s is refused: %v; "+
			"store the file from gcloud iam service-accounts keys create, unchanged", field, ref.Key, ref.Name, err)
	}
	return key, nil
}
