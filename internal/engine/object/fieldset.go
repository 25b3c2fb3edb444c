package object

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"
)

// fieldSetPath is a path as managedFields spell it, such as "f:spec", "f:replicas".
type fieldSetPath []string

// ownedPath returns where managedFields keep the owner of a field. Only they show whether a list or a map on the way
// is atomic, and so has one owner for all that is in it.
func ownedPath(path Path, managers []manager) fieldSetPath {
	owned := make(fieldSetPath, 0, len(path))
	for i, step := range path {
		var children []string
		if i > 1 && (i < len(path)-1 || !path.IsAnnotation()) {
			var isOwned bool
			if children, isOwned = childrenOf(owned, managers); isOwned && len(children) == 0 {
				return owned
			}
		}
		owned = append(owned, step.fieldSetKey(children))
	}
	return owned
}

// childrenOf returns the keys that any manager has beneath a path, and whether any has the path itself.
func childrenOf(path fieldSetPath, managers []manager) (children []string, isOwned bool) {
	for _, m := range managers {
		node := lookUp(m.fieldSet(), path)
		isOwned = isOwned || node.Exists()
		children = append(children, lo.Keys(node.Map())...)
	}
	slices.Sort(children)
	return children, isOwned
}

// fieldSetKey finds a list's entry among the known keys, since the list may have more keys than the step gives.
func (s Step) fieldSetKey(known []string) string {
	if !s.InList {
		return "f:" + s.Key
	}
	if s.Key == "" {
		return fmt.Sprint("i:", s.Index)
	}
	for _, key := range known {
		if entry, ok := strings.CutPrefix(key, "k:"); ok && lookUp([]byte(entry), []string{s.Key}).String() == s.Value {
			return key
		}
	}
	entry, _ := json.Marshal(map[string]string{s.Key: s.Value}) // strings cannot fail
	return "k:" + string(entry)
}

// lookUp follows keys in JSON, and finds nothing for null. It decodes nothing, since it runs at every watch event and deploy.
func lookUp(text []byte, keys []string) gjson.Result {
	found := gjson.GetBytes(text, strings.Join(lo.Map(keys, func(key string, _ int) string { return gjson.Escape(key) }), "."))
	if len(keys) == 0 || found.Type == gjson.Null {
		return gjson.Result{}
	}
	return found
}
