package web

import (
	"context"
	"io/fs"
	"net/http"

	"github.com/riposte-net/riposte/internal/browser/assets"
	"github.com/riposte-net/riposte/transport"
)

// BuildConfig describes a page to build.
type BuildConfig struct {
	// Title is the page's title.
	Title string
	// ServerKey is the key that the page expects the match to have, unless its link ends in #key=KEY.
	ServerKey transport.PublicKey
	// Package is the import path of the client's main package, which is found from the working directory.
	Package string
	// Rules is the game's Source. A client built from other rules is an error.
	Rules []fs.FS
}

// Build compiles a browser client with the Go toolchain on the PATH, unless the user's cache has it, and returns the
// page that runs it.
func Build(ctx context.Context, config BuildConfig) (http.Handler, error) {
	client, err := assets.Build(ctx, assets.BuildConfig{Package: config.Package, Rules: config.Rules})
	if err != nil {
		return nil, err
	}
	site := assets.NewSite(config.Title, config.ServerKey)
	site.SetClient(client, nil)
	return site, nil
}
