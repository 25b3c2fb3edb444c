package manifest

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/api/types"
)

// reference is a path in a kustomization, which kustomize would load.
type reference struct {
	field *field.Path
	path  string
	role  role
}

// role is what a path is loaded as.
type role int

const (
	asData         role = iota // a file, such as a patch
	asDataOrText               // the same, or its YAML in place
	asResource                 // a file of objects, or a folder with a kustomization
	asPlugin                   // the same, whose objects configure generators, transformers or validators
	asPluginOrText             // the same, or their YAML in place
)

type references []reference

func (r *references) add(at *field.Path, role role, path string) {
	if path != "" {
		*r = append(*r, reference{at, path, role})
	}
}

func (r *references) addList(at *field.Path, role role, paths []string) {
	for i, path := range paths {
		r.add(at.Index(i), role, path)
	}
}

func (r *references) addSources(at *field.Path, sources types.KvPairSources) {
	for i, source := range sources.FileSources {
		r.add(at.Child("files").Index(i), asData, source[strings.Index(source, "=")+1:]) // KEY=PATH, or PATH
	}
	r.addList(at.Child("envs"), asData, sources.EnvSources)
	r.add(at.Child("env"), asData, sources.EnvSource)
}

// referencesOf lists every field through which kustomize loads anything. TestEveryFieldIsKnown fails if it gets another.
func referencesOf(k *types.Kustomization) references {
	var r references
	r.addList(field.NewPath("resources"), asResource, k.Resources)
	r.addList(field.NewPath("bases"), asResource, k.Bases) //nolint:staticcheck // deprecated, and still built
	r.addList(field.NewPath("components"), asResource, k.Components)
	r.addList(field.NewPath("generators"), asPluginOrText, k.Generators)
	r.addList(field.NewPath("transformers"), asPluginOrText, k.Transformers)
	r.addList(field.NewPath("validators"), asPluginOrText, k.Validators)
	r.addList(field.NewPath("crds"), asData, k.Crds)
	r.addList(field.NewPath("configurations"), asData, k.Configurations)
	r.add(field.NewPath("openapi", "path"), asData, k.OpenAPI["path"])
	for i, patch := range k.Patches {
		r.add(field.NewPath("patches").Index(i).Child("path"), asData, patch.Path)
	}
	for i, patch := range k.PatchesJson6902 { //nolint:staticcheck // deprecated, and still built
		r.add(field.NewPath("patchesJson6902").Index(i).Child("path"), asData, patch.Path)
	}
	for i, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // deprecated, and still built
		r.add(field.NewPath("patchesStrategicMerge").Index(i), asDataOrText, string(patch))
	}
	for i, replacement := range k.Replacements {
		r.add(field.NewPath("replacements").Index(i).Child("path"), asData, replacement.Path)
	}
	for i, generator := range k.ConfigMapGenerator {
		r.addSources(field.NewPath("configMapGenerator").Index(i), generator.KvPairSources)
	}
	for i, generator := range k.SecretGenerator {
		r.addSources(field.NewPath("secretGenerator").Index(i), generator.KvPairSources)
	}
	return r
}

// builtinPlugin has the fields through which any of kustomize's own generators and transformers loads a file.
type builtinPlugin struct {
	types.KvPairSources
	Path           string                   `json:"path"`
	Paths          []string                 `json:"paths"`
	TargetFilePath string                   `json:"targetFilePath"`
	Replacements   []types.ReplacementField `json:"replacements"`
}

func (p builtinPlugin) references() references {
	r := referencesOf(&types.Kustomization{Replacements: p.Replacements})
	r.addSources(nil, p.KvPairSources)
	r.addList(nil, asData, []string{p.Path, p.TargetFilePath})
	r.addList(nil, asDataOrText, p.Paths)
	return r
}
