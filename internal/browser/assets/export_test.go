package assets

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

func clientWith(worker string, failure error) *Client {
	wasm, _ := compress([]byte("the page's"))
	return &Client{Wasm: wasm, Loader: []byte("the loader"), Worker: func() ([]byte, error) {
		zipped, _ := compress([]byte(worker))
		return zipped, failure
	}}
}

func TestExportWritesAPageThatNeedsNoServer(t *testing.T) {
	files, err := clientWith("the worker's", nil).Export(ExportConfig{Title: "<Duel>"})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"index.html": "&lt;Duel&gt;", "client.wasm": "the page's", "worker.wasm": "the worker's",
		"wasm_exec.js": "the loader", "worker.wasm.gz": "\x1f\x8b",
	} {
		if !strings.Contains(string(files[name]), want) {
			t.Errorf("%s holds %.80q", name, files[name])
		}
	}
}

func TestAnExportKnowsWhereToPlayOrSaysWhyNot(t *testing.T) {
	key := strings.Repeat("B", 42) + "A"
	for config, want := range map[ExportConfig]string{
		{Server: "https://game.example/play"}:                 `riposte-server" content="https://game.example/play/"`,
		{Server: "https://game.example/#key=" + key}:          `riposte-key" content="` + key,
		{Lobby: "https://lobby.example#lobbykey=" + key}:      `"lobbykey=" + "` + key,
		{Lobby: "https://lobby.example/</script>"}:            `%3C/script%3E`,
		{Server: " <HTTPS://game.example%23key=" + key + ">"}: `riposte-key" content="` + key,
		{Server: "https://game.example/#kye=" + key}:          "wrong name",
		{Server: "https://game.example/#lobbykey=" + key}:     "through a lobby",
		{Lobby: "https://lobby.example/#key=" + key}:          "#lobbykey=",
		{Server: "game.example:7777"}:                         "not a plain http or https link",
		{Server: "https://game.example/#key=short"}:           "key is damaged",
		{Server: "https://game.example/#password=secret"}:     "anyone could read the password",
		{Server: "http://a.example", Lobby: "http://b.org"}:   "both were given",
	} {
		files, err := clientWith("", nil).Export(config)
		if got := fmt.Sprintf("%v %s", err, files["index.html"]); !strings.Contains(got, want) {
			t.Errorf("%+v gave %s", config, got)
		}
	}
}

func TestAWorkerThatDoesNotBuildIsToldOnlyToTheHost(t *testing.T) {
	client := clientWith("", errors.New("undefined: jump"))
	if _, err := client.Export(ExportConfig{}); err == nil || !strings.Contains(err.Error(), "jump") {
		t.Errorf("the export says %v", err)
	}
	s := NewSite("", transport.PublicKey{})
	s.SetClient(client, nil)
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/worker.wasm", nil))
	if reply.Code != http.StatusNotFound || strings.Contains(reply.Body.String(), "jump") {
		t.Errorf("a visitor is told %d, %q", reply.Code, reply.Body)
	}
}
