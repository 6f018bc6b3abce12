// Package bundle builds what a TypeScript page needs, with esbuild and the Go toolchain. Only a page that imports npm
// packages needs npm.
//
//	client, err := assets.Build(ctx, assets.BuildConfig{Package: "example.com/duel/client", Rules: game.Source})
//	client.Page, err = bundle.Page(ctx, bundle.Config{Client: "example.com/duel/client", Page: "example.com/duel/page"})
//
// The client's program calls package [github.com/riposte-net/riposte/web/bridge].
package bundle

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/riposte-net/riposte/internal/browser/cache"
)

// Config describes a page to build.
type Config struct {
	// Client is the import path of the js/wasm main package.
	Client string
	// Page is the path, in the same form and module, of the page's folder. That holds main.ts, which imports
	// "./riposte.js", and may hold body.html, and package.json with package-lock.json. Module does not need it.
	Page string
	// Dir is a folder in the module, and Cache the folder that keeps what is built, as in assets.BuildConfig.
	Dir, Cache string
	// Progress, if set, is told of slow steps.
	Progress func(text string)
}

// Page returns an assets.Client's Page: a zip archive of page.js, and of any page.css, body.html and imported files. It
// also does what [WriteTypes] does, where the folder can be written to.
func Page(ctx context.Context, config Config) ([]byte, error) {
	archive, err := page(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("bundle %s: %w", config.Page, err)
	}
	return archive, nil
}

func page(ctx context.Context, config Config) ([]byte, error) {
	g, err := readGame(ctx, config.Client, config.Dir)
	if err != nil {
		return nil, err
	}
	folder, err := g.folder(config.Page)
	if err != nil {
		return nil, err
	}
	_, _ = g.writeTypes(folder) // they are for editors: the page is built from the module itself
	return build(ctx, config, folder, g.script())
}

// build bundles a folder around the bridge's script, unless the cache has the result.
func build(ctx context.Context, config Config, folder, script string) ([]byte, error) {
	key, err := fingerprint(folder, script)
	if err != nil {
		return nil, err
	}
	cached := cache.Path(config.Cache, "page", config.Page, key, ".zip")
	if archive, err := os.ReadFile(cached); err == nil {
		if _, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive))); err == nil {
			return archive, nil
		}
	}
	packages, err := install(ctx, config, folder)
	if err != nil {
		return nil, err
	}
	out, err := link(folder, "./main.ts", "page", script, packages)
	if err != nil {
		return nil, err
	}
	if body, err := os.ReadFile(filepath.Join(folder, "body.html")); err == nil {
		out.files["body.html"] = body
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	archive, err := Zip(out.files)
	if err == nil && covered(out.inputs, folder, packages) {
		_ = cache.Store(cached, archive) // without a cache the next start bundles again, and no more
	}
	return archive, err
}

// Module returns the bridge alone, for another bundler: riposte.js and riposte.d.ts, by name. The module loads the
// client.wasm beside it.
func Module(ctx context.Context, config Config) (map[string][]byte, error) {
	g, err := readGame(ctx, config.Client, config.Dir)
	var out output
	if err == nil {
		out, err = link(g.dir, moduleName, "riposte", g.script(), "")
	}
	if err != nil {
		return nil, fmt.Errorf("bundle the bridge of %s: %w", config.Client, err)
	}
	out.files[typesName] = g.declarations()
	return out.files, nil
}

// WriteTypes brings riposte.d.ts in the page's folder up to date, for editors and type checkers, and returns its path.
func WriteTypes(ctx context.Context, config Config) (path string, err error) {
	g, err := readGame(ctx, config.Client, config.Dir)
	if err == nil {
		path, err = g.folder(config.Page)
	}
	if err == nil {
		path, err = g.writeTypes(path)
	}
	if err != nil {
		return "", fmt.Errorf("write the types of %s: %w", config.Page, err)
	}
	return path, nil
}

// Zip returns an archive of files, by their paths.
func Zip(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := zipper.Create(name)
		if err == nil {
			_, err = entry.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := zipper.Close()
	return archive.Bytes(), err
}
