package files

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	keySize     = 32
	maxKeyBytes = 64 << 10
)

// Key returns the 32 secret bytes that a file's first line holds in URL-safe base64. If there is no file it makes one,
// with its folders, that only the user can read. Programs that start together get the same key.
func Key(path string) ([]byte, error) {
	text, err := ReadText(path, maxKeyBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = createKey(path)
		if err == nil {
			text, err = ReadText(path, maxKeyBytes)
		}
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		return nil, err
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	key, err := base64.RawURLEncoding.AppendDecode(nil, bytes.TrimSpace(line))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("%s holds no key: restore it, or delete it and a new one will be made", path)
	}
	return key, nil
}

func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	return create(path, []byte(base64.RawURLEncoding.EncodeToString(key)+"\n"), 0o600)
}
