package app

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/riposte-net/riposte/transport"
)

// loadKey returns the key in a file, which it makes if there is none. With no path, the key is fresh.
func loadKey(path string) (key transport.Key, err error) {
	if path == "" {
		return transport.NewKey(nil)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return createKey(path)
	} else if err != nil {
		return key, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 1024))
	// No text reads as the zero key, which would give each match another.
	text = bytes.TrimSpace(text)
	if err == nil && (len(text) == 0 || key.UnmarshalText(text) != nil) {
		err = fmt.Errorf("%s holds no key: name a file that does not exist, and one will be made", path)
	}
	return key, err
}

func createKey(path string) (transport.Key, error) {
	key, err := transport.NewKey(nil)
	if err != nil {
		return key, err
	}
	text, err := key.MarshalText()
	if err != nil {
		return key, err
	}
	return key, os.WriteFile(path, append(text, '\n'), 0o600)
}
