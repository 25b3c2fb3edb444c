package target

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"tidetable.dev/tidetable/api/v1alpha1"
	"tidetable.dev/tidetable/internal/engine/plan"
)

// A server-side apply fails if it changes a field that another manager owns, so Tidetable keeps no field in managedFields.
//
// Nobody owns the count of a chosen workload, and a write through /scale then leaves it so. Any other field goes back
// to whoever applies it, so that dropping it from the manifest still removes it.
//
// A manager that declares a field gets a placeholder for it: a path in its entry that names no real field. That outlasts
// Tidetable's writes, and the manager's next apply removes it, which shows the apply even where it changes nothing.
const placeholderPrefix = "tidetable.dev/declares-"

var (
	placeholders      = regexp.MustCompile(`"f:` + regexp.QuoteMeta(placeholderPrefix) + `([^"]+)"`)
	annotationPath    = []string{"metadata", "annotations", v1alpha1.OriginalsAnnotation}
	managedFieldsPath = []string{"metadata", "managedFields"}
)

// Writer says who last set a field.
type Writer uint8

// The writers, from the least to the most telling.
const (
	Nobody   Writer = iota // the field is absent, or has no owner
	Scaler                 // someone else, through /scale
	Declarer               // someone else, on the object itself
	Tidetable
)

// Applied reports whether anyone declares one of the object's fields by server-side apply.
func (o *Object) Applied() bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool { return f.Applied })
}

// manager is an entry of managedFields.
type manager struct {
	metav1.ManagedFieldsEntry
	edited *fieldpath.Set // nil until its set is to change
}

func managersOf(entries []metav1.ManagedFieldsEntry) []manager {
	managers := make([]manager, len(entries))
	for i, entry := range entries {
		managers[i] = manager{ManagedFieldsEntry: entry}
	}
	return managers
}

func (m manager) isTidetable() bool {
	return m.Manager == v1alpha1.FieldManager && m.Subresource != "status"
}

func (m manager) applies() bool { return m.Operation == metav1.ManagedFieldsOperationApply }

// declarer is false for a write through a subresource, and for whoever wrote an object before the API server kept track.
func (m manager) declarer() bool {
	return m.Subresource == "" && !m.isTidetable() && m.Manager != "before-first-apply"
}

func (m manager) set() []byte {
	if m.FieldsV1 == nil || m.Subresource == "status" {
		return nil
	}
	return m.FieldsV1.GetRawBytes()
}

func (m manager) owns(path []string) bool { return has(m.set(), "f:", path) }

// has looks for a path in JSON, each key with a prefix. It decodes nothing, since it runs at every watch event and deploy.
func has(text []byte, prefix string, path []string) bool {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = gjson.Escape(prefix + key)
	}
	return gjson.GetBytes(text, strings.Join(keys, ".")).Type != gjson.Null
}

func (m manager) hasPlaceholder(field string) bool {
	return bytes.Contains(m.set(), []byte(`"f:`+placeholderPrefix+field+`"`))
}

// own adds a path to the entry, or removes it.
func (m *manager) own(path []string, owns bool) {
	var elements fieldpath.Path
	for _, key := range path {
		elements = append(elements, fieldpath.PathElement{FieldName: &key})
	}
	if m.edited == nil {
		m.edited = fieldpath.NewSet()
		_ = m.edited.FromJSON(bytes.NewReader(m.set())) // the API server checks that it can be read
	}
	if owns {
		m.edited.Insert(elements)
	} else {
		m.edited = m.edited.Difference(fieldpath.NewSet(elements))
	}
}

// readOwners takes in the annotation, and who wrote it and each field.
func (o *Object) readOwners(raw Raw) {
	o.Annotation = o.ReadAnnotation(raw.GetAnnotations()[v1alpha1.OriginalsAnnotation])
	originals, managers := o.Annotation.Originals, managersOf(raw.GetManagedFields())
	for i := range o.Fields {
		o.Fields[i].attribute(o.Kind.paths(o.Fields[i].Name), managers, raw)
	}
	for _, m := range managers {
		if originals != nil && m.declarer() && m.owns(annotationPath) {
			o.Annotation.Foreign = true
			o.Annotation.Alone = !slices.ContainsFunc(o.Fields, func(f Field) bool { return m.owns(o.Kind.paths(f.Name)) })
		}
	}
}

func (f *Field) attribute(path []string, managers []manager, raw Raw) {
	for _, m := range managers {
		owns := m.owns(path)
		switch {
		case !owns:
		case m.isTidetable():
			f.Writer = Tidetable
		case m.declarer():
			f.Writer = max(f.Writer, Declarer)
		case m.Subresource == "scale":
			f.Writer = max(f.Writer, Scaler)
		}
		if !m.declarer() || !owns && !m.hasPlaceholder(f.Name) {
			continue
		}
		f.Applied = f.Applied || m.applies()
		// A client-side apply also owns what was only defaulted; its annotation says what Git holds.
		applied := raw.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
		if ignoreRules[m.Manager] != "" && (m.applies() || applied == "" || strings.Contains(applied, `"`+path[len(path)-1]+`":`)) {
			f.GitOps = m.Manager
		}
	}
}

// rightOwners returns the managedFields that an object should have, or nil if it has them. One without originals is released.
func (k *Kind) rightOwners(managers []manager, fields Fields, originals Originals) []metav1.ManagedFieldsEntry {
	marked := func(m manager) bool { return m.isTidetable() || bytes.Contains(m.set(), []byte(placeholderPrefix)) }
	if originals == nil && !slices.ContainsFunc(managers, marked) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(managers), manager.isTidetable)
	for i, m := range others {
		for _, match := range placeholders.FindAllSubmatch(m.set(), -1) {
			if name := string(match[1]); !fields.Has(name) { // a limit that is absent for now
				fields = fields.With(Fields{{Name: name}})
			}
		}
		if originals != nil && m.owns(annotationPath) { // or the apply of an exported manifest would conflict
			others[i].own(annotationPath, false)
		}
	}
	for _, field := range fields {
		k.reassign(others, field, originals)
	}
	if len(others) == len(managers) && !slices.ContainsFunc(others, func(m manager) bool { return m.edited != nil }) {
		return nil
	}
	entries := []metav1.ManagedFieldsEntry{}
	for _, m := range others {
		if m.edited != nil {
			text, _ := m.edited.ToJSON() // it was decoded from JSON
			m.FieldsV1 = metav1.NewFieldsV1(string(text))
		}
		if m.edited == nil || !m.edited.Empty() {
			entries = append(entries, m.ManagedFieldsEntry)
		}
	}
	return entries
}

// reassign gives one field its right owners and placeholders.
func (k *Kind) reassign(managers []manager, field Field, originals Originals) {
	path, chosen, count := k.paths(field.Name), originals != nil, k.Shape == plan.Count
	held := chosen && (count || len(originals[field.Name].Held) > 0)
	owns, declares, appliers := make([]bool, len(managers)), make([]bool, len(managers)), 0
	for i, m := range managers {
		owns[i] = m.owns(path)
		if declares[i] = m.declarer() && (owns[i] || m.hasPlaceholder(field.Name)); declares[i] && m.applies() {
			appliers++
		}
	}
	for i, m := range managers {
		applier, owner := declares[i] && m.applies() && field.Value != "", owns[i]
		switch {
		case held: // two owners would conflict over the very value that they share
			owner = applier && appliers == 1 && !count
		case count:
			owner = owner || applier && appliers == 1
		case field.Writer == Tidetable:
			owner = owner || applier
		}
		if owner != owns[i] {
			managers[i].own(path, owner)
		}
		// Someone who loses a free field to another writer no longer declares it.
		if placeholder := chosen && declares[i] && (held || owner || !m.applies()); placeholder != m.hasPlaceholder(field.Name) {
			managers[i].own([]string{placeholderPrefix + field.Name}, placeholder)
		}
	}
}
