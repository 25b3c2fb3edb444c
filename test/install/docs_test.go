package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tidetable.dev/tidetable/test/controlplane"
	"tidetable.dev/tidetable/test/framework"
)

// matches returns the different texts that a pattern's group captures, sorted.
func matches(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// documented returns the block of commands in which a page says something, moved to the tests' namespace.
func documented(t *testing.T, page, saying string) string {
	t.Helper()
	blocks := matches("(?s)```sh\n(.*?)```", framework.RepositoryFile(t, page))
	i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, saying) })
	if i < 0 {
		t.Fatalf("%s has no commands with %q", page, saying)
	}
	return strings.ReplaceAll(blocks[i], "tidetable-system", namespace)
}

// script prepares commands that have kubectl, helm and tidetable at hand.
func script(t *testing.T, kubeconfig, commands string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"kubectl", "helm", "tidetable"} {
		framework.Check(t, os.Symlink(framework.Program(t, name), filepath.Join(dir, name)))
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+dir, "PATH="+dir+":"+os.Getenv("PATH"))
	return cmd
}

func runScript(t *testing.T, kubeconfig, commands string) {
	t.Helper()
	framework.Must(controlplane.Output(script(t, kubeconfig, commands)))(t)
}

func TestDocumentedValuesRender(t *testing.T) {
	var pages string
	for _, page := range []string{"install", "operations", "live-page", "savings"} {
		pages += framework.RepositoryFile(t, "docs/"+page+".md")
	}
	for _, values := range matches("(?s)```yaml\n(.*?)```", pages) {
		if !strings.HasPrefix(values, "apiVersion:") {
			render(t, values)
		}
	}
}
