package app

import (
	"bytes"

	"github.com/riposte-net/riposte/internal/files"
	"github.com/riposte-net/riposte/transport"
)

// LoadKey returns the key in a file such as that of --key, and makes the file if there is none. A [Window] can keep its
// player's identity in one. With no path, the key is fresh.
func LoadKey(path string) (transport.Key, error) {
	if path == "" {
		return transport.NewKey(nil)
	}
	secret, err := files.Key(path)
	if err != nil {
		return transport.Key{}, err
	}
	return transport.NewKey(bytes.NewReader(secret))
}
