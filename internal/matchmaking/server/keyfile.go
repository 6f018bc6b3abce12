package server

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// LoadKey returns the lobby's key from a file, which it makes, with its folders, if there is none.
func LoadKey(path string) (ed25519.PrivateKey, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createKey(path)
		if err == nil {
			file, err = os.Open(path)
		}
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 1024))
	if err != nil {
		return nil, err
	}
	seed, err := base64.RawURLEncoding.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s holds no key: name a file that does not exist, and one will be made", path)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// createKey links a finished file into place, so that lobbies which start together end up with one whole key.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, key, _ := ed25519.GenerateKey(nil) // crypto/rand cannot fail
	_, err = fmt.Fprintln(draft, base64.RawURLEncoding.EncodeToString(key.Seed()))
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	err = os.Link(draft.Name(), path)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft.Name(), path) // some file systems have no links
}
