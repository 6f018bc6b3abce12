package transport

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/flynn/noise"
	"golang.org/x/crypto/curve25519"

	"github.com/riposte-net/riposte/internal/private"
)

const keySize = 32

// Key is the private key of a server or a player. Whoever holds it can pose as them. The zero value is no key.
type Key struct{ privatePair }

type privatePair = private.Field[keyPair]

type keyPair struct {
	secret [keySize]byte
	Public PublicKey
	// External is set in place of secret for a client's key that a browser's WebCrypto keeps. It starts an X25519 with a
	// peer's key, must not block, and calls done once, from any goroutine. A pointer keeps keys comparable.
	External *func(peer PublicKey, done func(secret []byte, err error))
}

// PublicKey identifies a server or a player. The zero value is no key.
type PublicKey [keySize]byte

// NewKey makes a key from random, or from crypto/rand if that is nil.
func NewKey(random io.Reader) (Key, error) {
	if random == nil {
		random = rand.Reader
	}
	var secret [keySize]byte
	if _, err := io.ReadFull(random, secret[:]); err != nil {
		return Key{}, fmt.Errorf("make a key: read random bytes: %w", err)
	}
	return deriveKey(secret)
}

func deriveKey(secret [keySize]byte) (Key, error) {
	public, err := curve25519.X25519(secret[:], curve25519.Basepoint)
	if err != nil {
		return Key{}, fmt.Errorf("make a key: %w", err)
	}
	var key Key
	*private.Edit(&key) = keyPair{secret: secret, Public: PublicKey(public)}
	return key, nil
}

// Agree calls done with the X25519 secret that this key shares with a peer's: at once, unless it is external.
func (k keyPair) Agree(peer PublicKey, done func(secret []byte, err error)) {
	if k.External != nil {
		(*k.External)(peer, done)
		return
	}
	done(suite.DH(k.secret[:], peer[:]))
}

// Public returns the half of the key that may be shared.
func (k Key) Public() PublicKey { return private.Get(k).Public }

// String names the key by its public half, so that printing a config leaks nothing.
func (k Key) String() string { return "private key of " + k.Public().String() }

// MarshalText returns the private key in URL-safe base64, or nothing for the zero Key.
func (k Key) MarshalText() ([]byte, error) {
	if k == (Key{}) {
		return nil, nil
	}
	pair := private.Get(k)
	if pair.External != nil {
		return nil, errors.New("an external key cannot be written out")
	}
	return base64.RawURLEncoding.AppendEncode(nil, pair.secret[:]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (k *Key) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*k = Key{}
		return nil
	}
	secret, err := decodeKey(string(text))
	if err != nil {
		return fmt.Errorf("private key: %w", err)
	}
	*k, err = deriveKey(secret)
	return err
}

func (k Key) pair() noise.DHKey {
	pair := private.Get(k)
	return noise.DHKey{Private: pair.secret[:], Public: pair.Public[:]}
}

// String returns the key as 43 characters of URL-safe base64.
func (p PublicKey) String() string { return base64.RawURLEncoding.EncodeToString(p[:]) }

// MarshalText returns the same text as String.
func (p PublicKey) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (p *PublicKey) UnmarshalText(text []byte) (err error) {
	*p, err = decodeKey(string(text))
	if err != nil {
		return fmt.Errorf("public key %.64q: %w", text, err)
	}
	return nil
}

func decodeKey(text string) ([keySize]byte, error) {
	key, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(key) != keySize {
		return [keySize]byte{}, errors.New("not 43 characters of URL-safe base64: check that it was copied whole")
	}
	return [keySize]byte(key), nil
}
