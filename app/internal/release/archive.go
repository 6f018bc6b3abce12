// Package release builds a game as one file, with its browser client inside, and gives that client back to it.
package release

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/riposte-net/riposte/internal/browser/assets"
)

// The files of a client. Only the program that holds them reads them, so their names may change.
const (
	folder = "riposte_release"

	clientFile = folder + "/client.wasm.gz"
	workerFile = folder + "/worker.wasm.gz"
	viewerFile = folder + "/viewer.wasm.gz"
	loaderFile = folder + "/wasm_exec.js"
	pageFile   = folder + "/page.zip"
)

// Files returns what to embed of a client and its replay viewer, by path.
func Files(client, viewer *assets.Client) (map[string][]byte, error) {
	worker, err := client.Worker()
	return map[string][]byte{
		clientFile: client.Wasm, workerFile: worker, viewerFile: viewer.Wasm, loaderFile: client.Loader,
		pageFile: client.Page,
	}, err
}

// Open returns the client among embedded files, or its replay viewer.
func Open(files fs.FS, viewer bool) (*assets.Client, error) {
	program := clientFile
	if viewer {
		program = viewerFile
	}
	client := &assets.Client{Worker: func() ([]byte, error) { return fs.ReadFile(files, workerFile) }}
	var errs [3]error
	client.Wasm, errs[0] = fs.ReadFile(files, program)
	client.Loader, errs[1] = fs.ReadFile(files, loaderFile)
	client.Page, errs[2] = fs.ReadFile(files, pageFile)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("the embedded browser client is not whole: %w", err)
	}
	return client, nil
}
