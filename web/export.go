package web

import (
	"bytes"
	"os"
	"path/filepath"
)

// Export writes the client's page into a folder, which it makes if need be, for any static host or for a lobby to
// serve. Such a page has no server of its own, so its link must name a lobby. Each program is also written as FILE.gz,
// for hosts that prefer that.
func (c *Client) Export(dir, title string) error {
	files, err := c.static(title)
	if err != nil {
		return err
	}
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) static(title string) (map[string][]byte, error) {
	bundle, err := c.unpack()
	if err != nil {
		return nil, err
	}
	page, index := pageFields{Title: title}, new(bytes.Buffer)
	page.start(bundle)
	if err := pageTemplate.Execute(index, page); err != nil {
		return nil, err
	}
	worker, err := c.worker()
	if err != nil {
		return nil, err
	}
	gzipped := map[string][]byte{"client.wasm": c.Wasm, "worker.wasm": worker}
	for name, f := range bundle.files {
		gzipped[name] = f.gzipped
	}
	files := map[string][]byte{"index.html": index.Bytes(), "wasm_exec.js": c.Loader}
	for name, data := range gzipped {
		files[name+".gz"] = data
		if files[name], err = decompress(data); err != nil {
			return nil, err
		}
	}
	return files, nil
}
