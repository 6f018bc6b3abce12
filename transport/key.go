package transport

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/flynn/noise"
	"golang.org/x/crypto/curve25519"
)

const keySize = 32

// Key is the private key of a server or a player. Whoever holds it can pose as them. The zero value is no key.
type Key struct {
	private [keySize]byte
	public  PublicKey
	agree   *agreeFunc // set in place of private; a pointer keeps keys comparable
}

type agreeFunc = func(peer PublicKey, done func(secret []byte, err error))

// PublicKey identifies a server or a player. The zero value is no key.
type PublicKey [keySize]byte

// NewKey makes a key from random, or from crypto/rand if that is nil.
func NewKey(random io.Reader) (Key, error) {
	if random == nil {
		random = rand.Reader
	}
	var private [keySize]byte
	if _, err := io.ReadFull(random, private[:]); err != nil {
		return Key{}, fmt.Errorf("make a key: read random bytes: %w", err)
	}
	return deriveKey(private)
}

func deriveKey(private [keySize]byte) (Key, error) {
	public, err := curve25519.X25519(private[:], curve25519.Basepoint)
	if err != nil {
		return Key{}, fmt.Errorf("make a key: %w", err)
	}
	return Key{private: private, public: PublicKey(public)}, nil
}

// ExternalKey returns a key whose private half is kept elsewhere, such as in a browser's WebCrypto or in hardware.
// Only a client can use one, and it cannot be marshalled.
//
// Agree starts an X25519 of the private half and a peer's key, and must not block. It calls done once, from any
// goroutine, and the handshake goes on at the client's next Flush.
func ExternalKey(public PublicKey, agree func(peer PublicKey, done func(secret []byte, err error))) Key {
	return Key{public: public, agree: &agree}
}

// Agree calls done with the X25519 secret that this key shares with a peer's: at once, unless it is an [ExternalKey].
func (k Key) Agree(peer PublicKey, done func(secret []byte, err error)) {
	if k.agree != nil {
		(*k.agree)(peer, done)
		return
	}
	done(suite.DH(k.private[:], peer[:]))
}

// Public returns the half of the key that may be shared.
func (k Key) Public() PublicKey { return k.public }

// String names the key by its public half, so that printing a config leaks nothing.
func (k Key) String() string { return "private key of " + k.public.String() }

// MarshalText returns the private key in URL-safe base64, or nothing for the zero Key.
func (k Key) MarshalText() ([]byte, error) {
	if k == (Key{}) {
		return nil, nil
	}
	if k.agree != nil {
		return nil, errors.New("an external key cannot be written out")
	}
	return base64.RawURLEncoding.AppendEncode(nil, k.private[:]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (k *Key) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*k = Key{}
		return nil
	}
	private, err := decodeKey(string(text))
	if err != nil {
		return fmt.Errorf("private key: %w", err)
	}
	*k, err = deriveKey(private)
	return err
}

func (k Key) pair() noise.DHKey { return noise.DHKey{Private: k.private[:], Public: k.public[:]} }

// ParsePublicKey reads what [PublicKey.String] wrote.
func ParsePublicKey(text string) (PublicKey, error) {
	key, err := decodeKey(text)
	if err != nil {
		return PublicKey{}, fmt.Errorf("public key %.64q: %w", text, err)
	}
	return key, nil
}

// String returns the key as 43 characters of URL-safe base64.
func (p PublicKey) String() string { return base64.RawURLEncoding.EncodeToString(p[:]) }

// MarshalText returns the same text as String.
func (p PublicKey) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (p *PublicKey) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePublicKey(string(text))
	return err
}

func decodeKey(text string) ([keySize]byte, error) {
	key, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(key) != keySize {
		return [keySize]byte{}, errors.New("not 43 characters of URL-safe base64: check that it was copied whole")
	}
	return [keySize]byte(key), nil
}
