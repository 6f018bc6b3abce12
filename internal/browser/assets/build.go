package assets

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/riposte-net/riposte/internal/browser/cache"
	"github.com/riposte-net/riposte/internal/browser/gotool"
)

// BuildConfig describes a browser client to build.
type BuildConfig struct {
	// Package is the import path of the client's main package.
	Package string
	// Dir is a folder in the module that holds it. Failing that, Build tries the working directory, and then the
	// running program's own version in the module cache.
	Dir string
	// Rules is the game's Source. A client built from other rules is an error.
	Rules []fs.FS
	// Replay builds the replay viewer in place of the client. Its page plays the file match.replay, which the caller
	// serves beside it.
	Replay bool
	// Cache is the folder that keeps built clients. The default is "riposte" in the user's cache folder.
	Cache string
	// Progress, if set, is told as packages are compiled. Those that Go has cached are never counted as done.
	Progress func(done, total int)
}

// Build compiles a browser client with the Go toolchain on the PATH, unless the cache has it. The worker is
// compiled when it is first asked for, within the same context.
func Build(ctx context.Context, config BuildConfig) (*Client, error) {
	client, err := build(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", config.Package, err)
	}
	return client, nil
}

func build(ctx context.Context, config BuildConfig) (*Client, error) {
	tool, packages, err := gotool.Find(ctx, config.Package, config.Dir)
	if err != nil {
		return nil, err
	}
	client := new(Client)
	client.Loader, err = tool.Loader(ctx)
	if err != nil {
		return nil, err
	}
	done, kind := 0, "client"
	if config.Replay {
		tool, kind = tool.Tagged("riposte_replay"), "viewer"
	}
	client.Wasm, err = config.program(ctx, tool, kind, func() {
		done++
		if config.Progress != nil {
			config.Progress(done, packages)
		}
	})
	if err != nil {
		return nil, err
	}
	client.Worker = sync.OnceValues(func() ([]byte, error) {
		return config.program(ctx, tool.Tagged("riposte_worker"), "worker", nil)
	})
	return client, nil
}

// program returns one of the client's builds, gzipped.
func (c BuildConfig) program(ctx context.Context, tool gotool.Tool, kind string, onPackage func()) ([]byte, error) {
	ids, err := tool.Compile(ctx, c.Package, onPackage)
	if err != nil {
		return nil, err
	}
	check := func(wasm []byte) error { return (&Client{Wasm: wasm}).Check(c.Rules) }
	cached := cache.Path(c.Cache, kind, c.Package, ids, ".wasm.gz")
	if wasm, err := os.ReadFile(cached); err == nil && check(wasm) == nil {
		return wasm, nil
	}
	wasm, err := tool.Link(ctx, c.Package)
	if err == nil {
		wasm, err = compress(wasm)
	}
	if err == nil {
		err = check(wasm)
	}
	if err != nil {
		return nil, err
	}
	_ = cache.Store(cached, wasm) // without a cache the next start links again, and no more
	return wasm, nil
}

func compress(data []byte) ([]byte, error) {
	var out bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&out, 8) // fails only for a level that there is not
	_, err := zip.Write(data)
	err = errors.Join(err, zip.Close())
	return out.Bytes(), err
}
