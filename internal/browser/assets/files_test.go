package assets

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

func TestATypeScriptPageIsServedFromItsArchive(t *testing.T) {
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, text := range map[string]string{"page.js": "play()", "page.css": "p{}", "body.html": "<p>Hello"} {
		entry, _ := zipper.Create(name)
		_, _ = io.WriteString(entry, text)
	}
	_ = zipper.Close()
	wasm, _ := compress([]byte("\x00asm"))
	server := NewSite("", transport.PublicKey{})
	server.SetClient(&Client{Wasm: wasm, Page: archive.Bytes()}, nil)
	for _, c := range []struct{ path, contentType, text string }{
		{"/", "text/html", "<p>Hello"},
		{"/", "text/html", `href="page.css?build=`},
		{"/", "text/html", `import("./page.js?build=`},
		{"/page.js", "text/javascript", "play()"},
		{"/page.css", "text/css", "p{}"},
		{"/body.html", "text/plain", "not found"},
		{"/main.ts", "text/plain", "not found"},
	} {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, c.path, nil))
		if !strings.HasPrefix(reply.Header().Get("Content-Type"), c.contentType) ||
			!strings.Contains(reply.Body.String(), c.text) {
			t.Errorf("%s is %v, %q: want %q", c.path, reply.Header(), reply.Body, c.text)
		}
	}
	if err := (&Client{Wasm: wasm, Page: []byte("PK")}).Check(nil); err == nil {
		t.Error("a damaged page passed its check")
	}
}
