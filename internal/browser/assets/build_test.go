package assets

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestBuildServesOnlyAClientWithTheServersRules(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	write := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	build := func(rules string) (*Client, error) {
		return Build(t.Context(), BuildConfig{
			Package: "tiny", Dir: dir, Cache: cache, Rules: []fs.FS{fstest.MapFS{"rules.txt": {Data: []byte(rules)}}},
		})
	}
	low, high := "jump = 3"+strings.Repeat("\x00", 64)+"end", "jump = 4"
	write("go.mod", "module tiny\ngo 1.26\n")
	write("main.go", "package main\nimport _ \"embed\"\n//go:embed rules.txt\nvar s string\nfunc main() { print(s) }\n")
	write("rules.txt", low)
	first, err := build(low)
	if err != nil || !bytes.Contains(first.Loader, []byte("globalThis.Go")) {
		t.Fatalf("the first build: %v", err)
	}

	// A client with a second gzip member is as good, and shows that it came from the cache.
	cached, _ := filepath.Glob(filepath.Join(cache, "*", "*.wasm.gz"))
	mark, _ := compress(nil)
	if len(cached) != 1 || os.WriteFile(cached[0], append(first.Wasm, mark...), 0o600) != nil {
		t.Fatalf("the cache holds %v", cached)
	}
	if again, err := build(low); err != nil || len(again.Wasm) != len(first.Wasm)+len(mark) {
		t.Fatalf("the second build did not use the cache: %v", err)
	}

	write("rules.txt", high)
	if _, err := build(low); err == nil || !strings.Contains(err.Error(), "rules.txt differs") {
		t.Fatalf("with edited rules: %v", err)
	}
	if _, err := build(high); err != nil {
		t.Fatalf("after the server caught up: %v", err)
	}
	write("main.go", "package main\nfunc main() { jump() }\n")
	if _, err := build(high); err == nil || !strings.Contains(err.Error(), "undefined: jump") {
		t.Fatalf("with a mistake in the source: %v", err)
	}
}

func TestBuildSaysWhenGoIsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Build(t.Context(), BuildConfig{Package: "tiny"})
	if err == nil || !strings.Contains(err.Error(), "install Go") {
		t.Fatal(err)
	}
}
