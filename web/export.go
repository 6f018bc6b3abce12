package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/riposte-net/riposte/internal/net/origin"
	"github.com/riposte-net/riposte/transport"
)

// ExportConfig describes a page for a static host. With neither a Server nor a Lobby, the page's own link must name a
// lobby, as a lobby's Join button makes it.
type ExportConfig struct {
	// Title is the page's title.
	Title string
	// Server is the link of the server to join. If it ends in #key=KEY, the server must prove that key.
	Server string
	// Lobby is the link of the lobby in which to find a match. It may end in #lobbykey=KEY.
	Lobby string
}

// Check returns the error that Export would for this config.
func (c ExportConfig) Check() error {
	_, err := c.fields()
	return err
}

func (c ExportConfig) fields() (pageFields, error) {
	page, link := pageFields{Title: c.Title}, cmp.Or(c.Server, c.Lobby)
	address, fragment, _ := strings.Cut(link, "#")
	secrets, _ := url.ParseQuery(fragment)
	switch {
	case c.Server != "" && c.Lobby != "":
		return page, errors.New("a page plays at a server or at a lobby, and both were given")
	case link != "" && (origin.Of(address) == "" || strings.Contains(address, "?")):
		return page, fmt.Errorf("%.80q is not a plain http or https link, such as https://game.example", link)
	case secrets.Has("password"):
		return page, errors.New("anyone could read the password in an exported page: leave it out, and the page will ask")
	case c.Lobby != "":
		page.Lobby, page.LobbyKey = address, secrets.Get("lobbykey")
	case c.Server != "":
		page.Server, page.Key = strings.TrimSuffix(address, "/")+"/", secrets.Get("key")
	}
	if key := cmp.Or(page.Key, page.LobbyKey); key != "" {
		if _, err := transport.ParsePublicKey(key); err != nil {
			return page, fmt.Errorf("the link's key is damaged: %w", err)
		}
	}
	return page, nil
}

// Export returns the files of the client's page by their paths, with index.html at the top. Each program is also there
// as FILE.gz, for hosts that prefer that. The server or lobby must admit the page's origin.
func (c *Client) Export(config ExportConfig) (map[string][]byte, error) {
	page, err := config.fields()
	if err != nil {
		return nil, err
	}
	bundle, err := c.unpack()
	if err != nil {
		return nil, err
	}
	index := new(bytes.Buffer)
	page.start(bundle)
	if err := pageTemplate.Execute(index, page); err != nil {
		return nil, err
	}
	gzipped := map[string][]byte{"client.wasm": c.Wasm}
	if config.Server == "" { // only a lobby's pages host
		gzipped["worker.wasm"], err = c.worker()
		if err != nil {
			return nil, err
		}
	}
	for name, f := range bundle.files {
		gzipped[name] = f.gzipped
	}
	files := map[string][]byte{"index.html": index.Bytes(), "wasm_exec.js": c.Loader}
	for name, data := range gzipped {
		files[name+".gz"] = data
		files[name], err = decompress(data)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
