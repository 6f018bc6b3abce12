//go:build e2e

package bundle

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The package is a tarball on disk, so that no registry is asked.
func TestPackagesAreInstalledOnceAndOutsideThePage(t *testing.T) {
	t.Setenv("npm_config_offline", "true")
	t.Setenv("npm_config_cache", t.TempDir())
	w := newWorkshop(t)
	npm := func(dir string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "npm", args...)
		cmd.Dir = filepath.Join(w.folder, dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("npm %v: %v\n%s", args, err, out)
		}
	}
	w.write("../dice/package.json", `{"name": "dice", "version": "1.0.0", "scripts": {"install": "exit 1"}}`)
	w.write("../dice/index.js", `show("rolled");`)
	npm("../dice", "pack", "--ignore-scripts")
	tarball := filepath.ToSlash(filepath.Join(w.folder, "../dice/dice-1.0.0.tgz"))
	w.write("package.json", `{"dependencies": {"dice": "file:`+tarball+`"}}`)
	w.write("main.ts", `import "dice";`)
	w.write("package-lock.json", "{}")
	w.refuse("npm ci: ")

	w.write("package-lock.json", `{"lockfileVersion": 3, "packages": {
		"": {"dependencies": {"dice": "file:`+tarball+`"}},
		"node_modules/dice": {"version": "1.0.0", "resolved": "file:`+tarball+`", "hasInstallScript": true}}}`)
	w.expect("page.js", "rolled")
	if _, err := os.Stat(filepath.Join(w.folder, "node_modules")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the page's folder was written to: %v", err)
	}
	t.Setenv("PATH", "")
	w.write("main.ts", `import "dice"; show("again");`)
	w.expect("page.js", "again")
}
