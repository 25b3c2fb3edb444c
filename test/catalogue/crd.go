package catalogue

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/samber/lo"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// DownloadedCRD is where, under the repository's root, `make crds` puts the kind's CRD from its Go module.
func (e Entry) DownloadedCRD(root string) string {
	return filepath.Join(root, "bin", "crds", e.Name+".yaml")
}

// RealCRD returns the file of the kind's real CRD, or "" if it is not at hand.
func (e Entry) RealCRD(root string) string {
	path := e.DownloadedCRD(root)
	if shared := e.Rows[0].CRD.Shared; shared != "" {
		path = filepath.Join(root, "..", "shared", "crds", shared)
	}
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// CRDFile returns the file of the real CRD, or else that of a stand-in, which it writes into a folder.
func (e Entry) CRDFile(root, dir string) (string, error) {
	if path := e.RealCRD(root); path != "" {
		return path, nil
	}
	path := filepath.Join(dir, e.Name+".yaml")
	return path, os.WriteFile(path, lo.Must(yaml.Marshal(e.standIn())), 0o600)
}

// standIn takes any field.
func (e Entry) standIn() *apiextensionsv1.CustomResourceDefinition {
	version := apiextensionsv1.CustomResourceDefinitionVersion{
		Name: e.Rows[0].Manifest("").GroupVersionKind().Version, Served: true, Storage: true,
		Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
		Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
	}
	if e.Kind.UsesScale() {
		version.Subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: "." + e.Kind.ScalePath.String(), StatusReplicasPath: ".status.replicas"}
	}
	crd := &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: e.Kind.Group, Scope: apiextensionsv1.NamespaceScoped, Versions: []apiextensionsv1.CustomResourceDefinitionVersion{version},
		Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: e.Kind.Kind, Plural: e.Kind.Resource},
	}}
	crd.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if e.Kind.ClusterScoped {
		crd.Spec.Scope = apiextensionsv1.ClusterScoped
	}
	if crd.Name = e.Name; strings.HasSuffix(e.Kind.Group, ".k8s.io") {
		crd.Annotations = map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, a stand-in for tests"}
	}
	return crd
}
