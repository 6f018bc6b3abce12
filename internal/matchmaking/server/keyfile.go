package server

import (
	"crypto/ed25519"

	"github.com/riposte-net/riposte/internal/files"
)

// LoadKey returns the lobby's key from a file, which it makes, with its folders, if there is none.
func LoadKey(path string) (ed25519.PrivateKey, error) {
	seed, err := files.Key(path)
	if err != nil {
		return nil, err
	}
	return ed25519.NewKeyFromSeed(seed), nil
}
