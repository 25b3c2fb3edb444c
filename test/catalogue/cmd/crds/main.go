// Command crds copies the real CRDs that Go modules have into bin/crds, where the catalogue's test prefers them to stand-ins.
// Run it from the repository's root.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"tidetable.dev/tidetable/test/catalogue"
)

func main() {
	for _, e := range catalogue.Entries() {
		if crd := e.Rows[0].CRD; crd.Module != "" {
			if err := download(crd, e.DownloadedCRD(".")); err != nil {
				log.Fatalf("%s: %v", e.Name, err)
			}
		}
	}
}

func download(crd catalogue.CRD, to string) error {
	cmd := exec.Command("go", "mod", "download", "-json", crd.Module)
	cmd.Dir = os.TempDir() // outside this module, whose go.sum must not change
	answer, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%w: %s", err, answer)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(answer, &module); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, crd.File))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o755)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, text, 0o644)
}
