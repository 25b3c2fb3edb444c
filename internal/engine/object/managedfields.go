package object

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"tidetable.dev/tidetable/api/v1alpha1"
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
	ownedAnnotation   = ownedPath(PathOf(annotationPath...), nil)
	managedFieldsPath = []string{"metadata", "managedFields"}
)

// Writer says who last set a field.
type Writer uint8

// Of several owners, the last in this list counts.
const (
	Nobody   Writer = iota // the field is absent, or has no owner
	Scaler                 // someone else, through /scale
	Declarer               // someone else, on the object itself
	Tidetable
)

// manager is an entry of managedFields.
type manager struct {
	metav1.ManagedFieldsEntry
	edited *fieldpath.Set // nil until its set is to change
}

func managersOf(raw Raw) []manager {
	entries := raw.GetManagedFields()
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

func (m manager) fieldSet() []byte {
	if m.FieldsV1 == nil || m.Subresource == "status" {
		return nil
	}
	return m.FieldsV1.GetRawBytes()
}

func (m manager) owns(path fieldSetPath) bool { return lookUp(m.fieldSet(), path).Exists() }

func (m manager) hasPlaceholder(field string) bool {
	return bytes.Contains(m.fieldSet(), []byte(`"f:`+placeholderPrefix+field+`"`))
}

// setOwns adds a path to the entry, or removes it.
func (m *manager) setOwns(path fieldSetPath, owns bool) {
	elements := make(fieldpath.Path, len(path))
	for i, key := range path {
		elements[i], _ = fieldpath.DeserializePathElement(key) // ownedPath makes no other
	}
	if m.edited == nil {
		m.edited = fieldpath.NewSet()
		_ = m.edited.FromJSON(bytes.NewReader(m.fieldSet())) // the API server checks that it can be read
	}
	if owns {
		m.edited.Insert(elements)
	} else {
		m.edited = m.edited.Difference(fieldpath.NewSet(elements))
	}
}

// readWriters notes who wrote each field, and the annotation.
func (o *Object) readWriters(raw Raw) {
	managers := managersOf(raw)
	for i := range o.Fields {
		o.Fields[i].readWriter(o.Kind.Path(o.Fields[i].Name), managers, raw)
	}
	for i := range o.Former {
		o.Former[i].readWriter(o.Kind.FormerPath(o.Former[i].Name), managers, raw)
	}
	for _, m := range managers {
		if o.Annotated() && m.declarer() && m.owns(ownedAnnotation) {
			o.Annotation.Foreign = true
			o.Annotation.WithoutFields = !slices.ContainsFunc(o.Fields, func(f Field) bool { return m.owns(ownedPath(o.Kind.Path(f.Name), managers)) })
		}
	}
}

func (f *Field) readWriter(path Path, managers []manager, raw Raw) {
	owned := ownedPath(path, managers)
	for _, m := range managers {
		owns := m.owns(owned)
		switch {
		case !owns:
		case m.isTidetable():
			f.Writer, f.Manager = Tidetable, ""
		case m.declarer() && f.Writer <= Declarer:
			f.Writer, f.Manager = Declarer, m.Manager
		case m.Subresource == "scale" && f.Writer <= Scaler:
			f.Writer, f.Manager = Scaler, m.Manager
		}
		if !m.declarer() || !owns && !m.hasPlaceholder(f.Name) {
			continue
		}
		f.ServerSideApplied = f.ServerSideApplied || m.applies()
		// A client-side apply also owns what was only defaulted; its annotation says what Git holds.
		applied := raw.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
		if ignoreRules[m.Manager] != "" && (m.applies() || applied == "" || strings.Contains(applied, `"`+path[len(path)-1].Key+`":`)) {
			f.GitOps = m.Manager
		}
	}
}

// repairManagedFields returns the managedFields that an object should have, or nil if it has them.
// An object without originals is released, and should have nothing of Tidetable's.
func (k *Kind) repairManagedFields(managers []manager, fields Fields, originals Originals) []metav1.ManagedFieldsEntry {
	marked := func(m manager) bool {
		return m.isTidetable() || bytes.Contains(m.fieldSet(), []byte(placeholderPrefix))
	}
	if originals == nil && !slices.ContainsFunc(managers, marked) {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(managers), manager.isTidetable)
	for i, m := range others {
		for _, match := range placeholders.FindAllSubmatch(m.fieldSet(), -1) {
			if name := string(match[1]); !fields.Has(name) { // a limit that is absent for now
				fields = fields.With(Field{Name: name})
			}
		}
		if originals != nil && m.owns(ownedAnnotation) { // or the apply of an exported manifest would conflict
			others[i].setOwns(ownedAnnotation, false)
		}
	}
	for _, field := range fields {
		k.reassign(others, field, ownedPath(k.locate(field.Name), managers), originals)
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
func (k *Kind) reassign(managers []manager, field Field, path fieldSetPath, originals Originals) {
	chosen, count := originals != nil, field.Name == Replicas && k.UsesScale()
	// A field in an atomic list or map is owned with the whole, which is there even if the field is not.
	present := field.Value != "" || len(path) < len(k.locate(field.Name))
	held := chosen && (count || len(originals[field.Name].Held) > 0)
	owns, declares, appliers := make([]bool, len(managers)), make([]bool, len(managers)), 0
	for i, m := range managers {
		owns[i] = m.owns(path)
		declares[i] = m.declarer() && (owns[i] || m.hasPlaceholder(field.Name))
		if declares[i] && m.applies() {
			appliers++
		}
	}
	for i, m := range managers {
		applier, owner := declares[i] && m.applies() && present, owns[i]
		switch {
		case held: // two owners would conflict over the very value that they share
			owner = applier && appliers == 1 && !count
		case count:
			owner = owner || applier && appliers == 1
		case field.Writer == Tidetable:
			owner = owner || applier
		}
		if owner != owns[i] {
			managers[i].setOwns(path, owner)
		}
		// Someone who loses a free field to another writer no longer declares it.
		if placeholder := chosen && k.Path(field.Name) != nil && declares[i] && (held || owner || !m.applies()); placeholder != m.hasPlaceholder(field.Name) {
			managers[i].setOwns(fieldSetPath{"f:" + placeholderPrefix + field.Name}, placeholder)
		}
	}
}
