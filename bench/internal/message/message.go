// Package message writes and verifies the messages that the network benchmarks send.
//
//	client (4 bytes)  number (4)  time sent (8)  words derived from those three (8 each)
//
// All are little-endian. The ENet program writes the same layout.
package message

import (
	"encoding/binary"
	"fmt"
	"time"
)

const (
	headerSize = 16
	multiplier = 0x9e3779b97f4a7c15
)

var le = binary.LittleEndian

// A Header says whose message this is, and when it was sent by a clock that both ends share.
type Header struct {
	Client, Number int
	Sent           time.Duration
}

// Fill makes msg, whose length is a multiple of 8 and at least 24, the message with this header, and returns it.
func (h Header) Fill(msg []byte) []byte {
	le.PutUint32(msg, uint32(h.Client))
	le.PutUint32(msg[4:], uint32(h.Number))
	le.PutUint64(msg[8:], uint64(h.Sent))
	word := seed(msg)
	for i := headerSize; i < len(msg); i += 8 {
		word += multiplier
		le.PutUint64(msg[i:], word)
	}
	return msg
}

// Verify checks the length and every byte of msg, and returns its header.
func Verify(msg []byte, size int) (Header, error) {
	if len(msg) != size {
		return Header{}, fmt.Errorf("a message of %d bytes arrived as %d", size, len(msg))
	}
	word := seed(msg)
	for i := headerSize; i < len(msg); i += 8 {
		word += multiplier
		if le.Uint64(msg[i:]) != word {
			return Header{}, fmt.Errorf("a message of %d bytes arrived damaged", size)
		}
	}
	return Header{int(le.Uint32(msg)), int(le.Uint32(msg[4:])), time.Duration(le.Uint64(msg[8:]))}, nil
}

func seed(msg []byte) uint64 { return le.Uint64(msg)*multiplier ^ le.Uint64(msg[8:]) }
