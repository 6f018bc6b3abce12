package transport

import (
	"crypto/cipher"
	"encoding/binary"
	"math"

	"golang.org/x/crypto/chacha20poly1305"
)

// A key protects 2^generationBits packets, and is then replaced by Noise's REKEY of it. The packet number says which
// key applies, so rotation needs no signal.
const generationBits = 20

type nonce [chacha20poly1305.NonceSize]byte

func (n *nonce) of(number uint64) []byte {
	binary.LittleEndian.PutUint64(n[4:], number)
	return n[:]
}

// keyChain holds the keys of one direction of a connection.
type keyChain struct {
	current    cipher.AEAD
	generation uint64
	nonce      nonce       // kept here because a local one would escape to the heap
	previous   cipher.AEAD // for packets that were overtaken
	next       cipher.AEAD // made when first needed
}

func newAEAD(key [keySize]byte) cipher.AEAD {
	aead, err := chacha20poly1305.New(key[:])
	if err != nil {
		panic(err) // the key has the right size, and the handshake has already used this cipher
	}
	return aead
}

func (k *keyChain) upcoming() cipher.AEAD {
	if k.next == nil {
		var zeros [keySize]byte
		k.next = newAEAD([keySize]byte(k.current.Seal(nil, k.nonce.of(math.MaxUint64), zeros[:], nil)))
	}
	return k.next
}

func (k *keyChain) rotate() {
	k.previous, k.current = k.current, k.upcoming()
	k.next = nil
	k.generation++
}

// seal encrypts a packet in place and appends its tag. Numbers must rise one by one.
func (k *keyChain) seal(packet []byte, number uint64) []byte {
	if number>>generationBits > k.generation {
		k.rotate()
	}
	header := packet[:headerSize]
	return k.current.Seal(header, k.nonce.of(number), packet[headerSize:], header)
}

// open decrypts a packet's body into buf. The number must be within a generation of the largest opened so far.
func (k *keyChain) open(buf, packet []byte, number uint64) ([]byte, bool) {
	aead, generation := k.current, number>>generationBits
	if generation < k.generation {
		aead = k.previous
	} else if generation > k.generation {
		aead = k.upcoming()
	}
	body, err := aead.Open(buf[:0], k.nonce.of(number), packet[headerSize:], packet[:headerSize])
	if err == nil && generation > k.generation {
		k.rotate()
	}
	return body, err == nil
}
