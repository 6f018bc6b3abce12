package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	// Cache is the folder that keeps built clients. The default is "riposte" in the user's cache folder.
	Cache string
	// Progress, if set, is told as packages are compiled. Those that Go has cached are never counted as done.
	Progress func(done, total int)
}

// Build compiles a browser client with the Go toolchain on the PATH, unless the cache has it.
func Build(ctx context.Context, config BuildConfig) (*Client, error) {
	client, err := build(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", config.Package, err)
	}
	return client, nil
}

func build(ctx context.Context, config BuildConfig) (*Client, error) {
	tool, packages, err := findSource(ctx, config.Package, config.Dir)
	if err != nil {
		return nil, err
	}
	client := new(Client)
	if client.Loader, err = tool.loader(ctx); err != nil {
		return nil, err
	}
	done := 0
	ids, err := tool.compile(ctx, config.Package, func() {
		if done++; config.Progress != nil {
			config.Progress(done, packages)
		}
	})
	if err != nil {
		return nil, err
	}
	cached := cachePath(config, ids)
	if client.Wasm, err = os.ReadFile(cached); err == nil && client.Check(config.Rules) == nil {
		return client, nil
	}
	wasm, err := tool.link(ctx, config.Package)
	if err != nil {
		return nil, err
	}
	if client.Wasm, err = compress(wasm); err != nil {
		return nil, err
	}
	if err := client.Check(config.Rules); err != nil {
		return nil, err
	}
	if cached != "" {
		_ = store(cached, client.Wasm) // without a cache the next start links again, and no more
	}
	return client, nil
}

// cachePath names the file for a client made of packages with these build ids, or returns "" if there is no cache.
func cachePath(config BuildConfig, ids string) string {
	root := config.Cache
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		root = filepath.Join(user, "riposte")
	}
	folder := fmt.Sprintf("client-%.8x", sha256.Sum256([]byte(config.Package)))
	return filepath.Join(root, folder, fmt.Sprintf("%.16x.wasm.gz", sha256.Sum256([]byte(ids))))
}

// store replaces the clients in path's folder with this one. Other processes see all of it or none.
func store(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	older, _ := os.ReadDir(dir)
	for _, entry := range older {
		if strings.HasSuffix(entry.Name(), ".wasm.gz") {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	draft, err := os.CreateTemp(dir, "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func compress(data []byte) ([]byte, error) {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	_, err := zip.Write(data)
	err = errors.Join(err, zip.Close())
	return out.Bytes(), err
}
