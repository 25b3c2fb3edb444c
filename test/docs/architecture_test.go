package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"tidetable.dev/tidetable/test/framework"
)

// TestArchitecture checks that the page lists every package, and that the functions and types which it names exist.
func TestArchitecture(t *testing.T) {
	page, internal := read(t, "../../docs/architecture.md"), os.DirFS("../../internal")
	code := map[string]string{}
	framework.Check(t, fs.WalkDir(internal, ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			code[path.Base(path.Dir(name))] += read(t, "../../internal/"+name)
		}
		return err
	}))
	for name := range code {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(blocks(page, "text")[0]) {
			t.Errorf("the tree lacks %s", name)
		}
	}
	for _, match := range regexp.MustCompile("`([a-z]+)\\.(?:(\\w+)\\.)?(\\w{3,})`").FindAllStringSubmatch(page, -1) {
		declaration := `(?m)^(func|type|var) ` + match[3] + `\b`
		if match[2] != "" {
			declaration = `(?m)^func \(\w+ \*?` + match[2] + `(\[K\])?\) ` + match[3] + `\(`
		}
		if !regexp.MustCompile(declaration).MatchString(code[match[1]]) {
			t.Errorf("there is no %s", match[0])
		}
	}
}
