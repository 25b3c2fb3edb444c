package object

import (
	"encoding/json"
	"fmt"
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
		var sets []gjson.Result // what each manager has at this point
		if i > 0 && path[0].Key == "spec" && (i < len(path)-1 || !path.IsAnnotation()) {
			sets = lo.FilterMap(managers, func(m manager, _ int) (gjson.Result, bool) {
				set := lookUp(m.fieldSet(), owned)
				// In a kind without a schema, taking the count from its applier can leave a map that only looks atomic.
				emptied := set.Raw == "{}" && m.applies() && m.hasPlaceholder(Replicas)
				return set, set.Exists() && !emptied
			})
		}
		if len(sets) > 0 && lo.EveryBy(sets, func(set gjson.Result) bool { return set.Raw == "{}" }) {
			break
		}
		owned = append(owned, step.fieldSetKey(sets))
	}
	return owned
}

// fieldSetKey finds a list's entry among the keys of the sets, since the list may have more keys than the step gives.
func (s Step) fieldSetKey(sets []gjson.Result) string {
	if !s.InList {
		return "f:" + s.Key
	}
	if s.Key == "" {
		return fmt.Sprint("i:", s.Index)
	}
	for _, key := range lo.FlatMap(sets, func(set gjson.Result, _ int) []string { return lo.Keys(set.Map()) }) {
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
