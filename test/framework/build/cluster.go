package build

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// NamespaceBuilder builds a Namespace.
type NamespaceBuilder struct {
	base[*NamespaceBuilder, *corev1.Namespace]
}

// Namespace has no labels.
func Namespace(name string) *NamespaceBuilder {
	b := &NamespaceBuilder{}
	b.base = newBase(b, &corev1.Namespace{}, "v1", "Namespace", name)
	return b
}

// RoleBuilder builds a Role or a ClusterRole, which have the same rules.
type RoleBuilder struct {
	base[*RoleBuilder, *rbacv1.Role]
}

// Role allows nothing.
func Role(name string) *RoleBuilder { return role("Role", name) }

// ClusterRole allows nothing.
func ClusterRole(name string) *RoleBuilder { return role("ClusterRole", name) }

func role(kind, name string) *RoleBuilder {
	b := &RoleBuilder{}
	b.base = newBase(b, &rbacv1.Role{}, rbacv1.SchemeGroupVersion.String(), kind, name)
	return b
}

// Allow adds a rule. Its verbs are separated by spaces.
func (b *RoleBuilder) Allow(verbs, group string, resources ...string) *RoleBuilder {
	b.obj.Rules = append(b.obj.Rules, rbacv1.PolicyRule{Verbs: strings.Fields(verbs), APIGroups: []string{group}, Resources: resources})
	return b
}

// Binding is the RoleBinding or ClusterRoleBinding that gives the role to a user.
func (b *RoleBuilder) Binding(user string) *CustomBuilder {
	return Custom(b.obj.APIVersion, b.obj.Kind+"Binding", b.obj.Name).Namespace(b.obj.Namespace).
		Field("roleRef", rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: b.obj.Kind, Name: b.obj.Name}).
		Field("subjects", []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}})
}

// CRDBuilder builds a CustomResourceDefinition.
type CRDBuilder struct {
	base[*CRDBuilder, *apiextensionsv1.CustomResourceDefinition]
}

// CRD defines a namespaced kind, at v1, that takes any field.
func CRD(group, kind string) *CRDBuilder {
	b := &CRDBuilder{}
	b.base = newBase(b, &apiextensionsv1.CustomResourceDefinition{}, apiextensionsv1.SchemeGroupVersion.String(), "CustomResourceDefinition", "")
	b.obj.Spec.Group, b.obj.Spec.Scope, b.obj.Spec.Names.Kind = group, apiextensionsv1.NamespaceScoped, kind
	b.UnscalableVersion("v1").obj.Spec.Versions[0].Storage = true
	return b.Plural(strings.ToLower(kind) + "s")
}

// Plural renames the resource.
func (b *CRDBuilder) Plural(plural string) *CRDBuilder {
	b.obj.Spec.Names.Plural = plural
	return b.Name(plural + "." + b.obj.Spec.Group)
}

// ClusterScoped puts the kind in no namespace.
func (b *CRDBuilder) ClusterScoped() *CRDBuilder {
	b.obj.Spec.Scope = apiextensionsv1.ClusterScoped
	return b
}

// ScalableCRD is a CRD whose /scale is spec.size and status.size.
func ScalableCRD(group, kind string, shortNames ...string) *CRDBuilder {
	b := CRD(group, kind)
	b.obj.Spec.Names.ShortNames = shortNames
	b.obj.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
		Scale: &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.size", StatusReplicasPath: ".status.size"},
	}
	return b
}

// UnscalableVersion also serves a version that has no /scale.
func (b *CRDBuilder) UnscalableVersion(name string) *CRDBuilder {
	anyField := &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	b.obj.Spec.Versions = slices.Insert(b.obj.Spec.Versions, 0, apiextensionsv1.CustomResourceDefinitionVersion{
		Name: name, Served: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anyField},
	})
	return b
}
