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
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(controlplane.Root, path))
	must(t, err)
	return string(text)
}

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
	blocks := matches("(?s)```sh\n(.*?)```", read(t, page))
	i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, saying) })
	if i < 0 {
		t.Fatalf("%s has no commands with %q", page, saying)
	}
	return strings.ReplaceAll(blocks[i], "tidetable-system", namespace)
}

// shell runs commands with kubectl, helm and tidetable at hand.
func shell(t *testing.T, kubeconfig, commands string) {
	t.Helper()
	_, err := controlplane.Output(script(t, kubeconfig, commands))
	must(t, err)
}

func script(t *testing.T, kubeconfig, commands string) *exec.Cmd {
	t.Helper()
	binary, err := controlplane.Tidetable()
	must(t, err)
	dir := t.TempDir()
	for name, path := range map[string]string{"kubectl": tool(t, "kubectl"), "helm": tool(t, "helm"), "tidetable": binary} {
		must(t, os.Symlink(path, filepath.Join(dir, name)))
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+dir, "PATH="+dir+":"+os.Getenv("PATH"))
	return cmd
}

func TestDocumentedValuesRender(t *testing.T) {
	for _, values := range matches("(?s)```yaml\n(.*?)```", read(t, "docs/install.md")+read(t, "docs/operations.md")) {
		if !strings.HasPrefix(values, "apiVersion:") {
			render(t, values)
		}
	}
}
