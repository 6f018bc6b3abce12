package web

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func clientWith(worker string, failure error) *Client {
	wasm, _ := compress([]byte("the page's"))
	return &Client{Wasm: wasm, Loader: []byte("the loader"), Worker: func() ([]byte, error) {
		zipped, _ := compress([]byte(worker))
		return zipped, failure
	}}
}

func TestExportWritesAPageThatNeedsNoServer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "site")
	if err := clientWith("the worker's", nil).Export(dir, "<Duel>"); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"index.html": "&lt;Duel&gt;", "client.wasm": "the page's", "worker.wasm": "the worker's",
		"wasm_exec.js": "the loader", "worker.wasm.gz": "\x1f\x8b",
	} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s holds %.80q, %v", name, data, err)
		}
	}
}

func TestAWorkerThatDoesNotBuildIsToldOnlyToTheHost(t *testing.T) {
	client := clientWith("", errors.New("undefined: jump"))
	if err := client.Export(t.TempDir(), "Duel"); err == nil || !strings.Contains(err.Error(), "jump") {
		t.Errorf("the export says %v", err)
	}
	s, err := NewServer(Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.SetClient(client, nil)
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/worker.wasm", nil))
	if reply.Code != http.StatusNotFound || strings.Contains(reply.Body.String(), "jump") {
		t.Errorf("a visitor is told %d, %q", reply.Code, reply.Body)
	}
}
