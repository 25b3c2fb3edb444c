package object_test

import (
	"slices"
	"strings"
	"testing"

	"tidetable.dev/tidetable/internal/engine/object"
	"tidetable.dev/tidetable/test/framework"
)

var paths = map[string]string{
	"spec.size":    "spec.size=3",
	" .spec.size ": "spec.size=3",
	`spec["size"]`: "spec.size=3",
	`metadata.annotations["example.com/off"]`: `metadata.annotations[example.com/off]="true"`,
	`metadata.annotations['example.com/off']`: `metadata.annotations[example.com/off]="true"`,
	`spec.pools[name="gpu"].size`:             "spec.pools[name=gpu].size=5",
	`spec.pools[name == 'gpu'].size`:          "spec.pools[name=gpu].size=5",
	"spec.pools[id=7].size":                   "spec.pools[id=7].size=4",
	"spec.pools[0].size":                      "spec.pools[0].size=4",
	"spec.pools[2].size":                      "spec.pools[2].size=",
	"spec.pools.size":                         "spec.pools.size=",
	"spec.size[0].x":                          "spec.size[0].x=",
	"":                                        "it does not start",
	"spec..size":                              `"..size" cannot follow spec`,
	"spec.pools[*].size":                      `"[*].size" cannot follow spec.pools`,
	"{.spec.size}":                            "it does not start",
	"spec" + strings.Repeat(".a", 16):         "it has more than 16 steps",
}

func TestPaths(t *testing.T) {
	content := object.Content(framework.YAML(`{kind: Cache, metadata: {annotations: {example.com/off: "true"}}, spec: {size: 3, pools: [{id: 7, size: 4}, {name: gpu, size: 5}]}}`).Manifest())
	for text, want := range paths {
		path, err := object.ParsePath(text)
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && path.String()+"="+path.Read(content) != want {
			t.Errorf("%q: got %s=%s, %v; want %s", text, path, path.Read(content), err, want)
		}
	}
}

// A record names a field by its path's text, which must lead back to the path and fit into JSON as it is.
func FuzzPath(f *testing.F) {
	for text := range paths {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := object.ParsePath(text)
		if err != nil {
			return
		}
		if again, err := object.ParsePath(path.String()); err != nil || !slices.Equal(again, path) || strings.ContainsAny(path.String(), `"\<>&`) {
			t.Errorf("%q is written as %s, and read again as %s, %v", text, path, again, err)
		}
	})
}
