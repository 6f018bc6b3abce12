// Package realdata finds the real maps, traces and recordings that tests and benchmarks read. They keep their owners'
// licences, so they live outside the repository: in the folder that RIPOSTE_DATA names, or else in ../shared/data
// beside the checkout.
package realdata

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Find returns the named folder of real data.
func Find(name string) (string, error) {
	root := os.Getenv("RIPOSTE_DATA")
	if root == "" {
		_, self, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(self), "..", "..", "..", "..", "shared", "data")
	}
	dir := filepath.Join(root, name)
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("no real data: set RIPOSTE_DATA to the folder that holds %s: %w", name, err)
	}
	return dir, nil
}

// Dir is Find for tests. Without the data it skips the test, or fails it if RIPOSTE_NEED_DATA is set, as it is in CI.
func Dir(t testing.TB, name string) string {
	t.Helper()
	dir, err := Find(name)
	if err != nil {
		if os.Getenv("RIPOSTE_NEED_DATA") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return dir
}
