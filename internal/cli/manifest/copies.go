package manifest

import (
	"encoding/json"
	"reflect"
	"slices"

	"tidetable.dev/tidetable/internal/engine/object"
)

// Distinct keeps one document for each object, the last. Of each object whose copies differ it also returns them all.
// refOf names the object that a document gives.
func Distinct(docs []*Document, refOf func(*Document) object.Ref) (distinct []*Document, differing [][]*Document) {
	index, copies := make(map[object.Ref]int, len(docs)), map[int][]*Document{}
	for _, doc := range docs {
		ref := refOf(doc)
		i, seen := index[ref]
		if !seen || doc.Name == "" { // each use of a generateName is another object
			index[ref], distinct = len(distinct), append(distinct, doc)
			continue
		}
		copies[i], distinct[i] = append(copies[i], distinct[i]), doc
	}
	for i, doc := range distinct {
		if earlier := copies[i]; earlier != nil && slices.ContainsFunc(earlier, doc.Differs) {
			differing = append(differing, append(earlier, doc))
		}
	}
	return distinct, differing
}

// Differs reports whether two copies of one object say different things. How they are written does not count.
func (d *Document) Differs(other *Document) bool {
	return !reflect.DeepEqual(d.content(), other.content())
}

// content leaves out the namespace, which one copy may leave to the default.
func (d *Document) content() map[string]any {
	var content map[string]any
	if json.Unmarshal(d.JSON, &content) != nil {
		return map[string]any{"": string(d.JSON)} // a number is too large
	}
	if metadata, ok := content["metadata"].(map[string]any); ok {
		delete(metadata, "namespace")
	}
	return content
}
