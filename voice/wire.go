package voice

import (
	"encoding/binary"
	"time"

	"github.com/riposte-net/riposte"
)

// A signal is speech, which the authority forwards as it is:
//
//	n      1 byte, at most 120
//	stamp  2 bytes, little-endian: when the frame began on the speaker's clock, in steps of 2.5 ms
//	copy   n bytes: the frame before, again
//	frame  the rest, at least 1 byte
//
// or a listener's wish not to be sent someone:
//
//	255    1 byte
//	player 4 bytes, little-endian
//
// The copy stands in for Opus's own error correction, which a browser's decoder cannot be asked to use.
const (
	headerSize = 3
	maxCopy    = 120
	muteMark   = 255

	stampStep = 2500 * time.Microsecond // every Opus packet lasts a whole number of these
)

// MaxFrame is the most bytes that a frame holds.
const MaxFrame = riposte.MaxSignal - headerSize

type speech struct {
	stamp       uint16
	copy, frame []byte
}

func (s speech) append(data []byte) []byte {
	data = binary.LittleEndian.AppendUint16(append(data, byte(len(s.copy))), s.stamp)
	return append(append(data, s.copy...), s.frame...)
}

func parseSpeech(data []byte) (speech, bool) {
	if len(data) == 0 || data[0] > maxCopy || len(data) <= headerSize+int(data[0]) {
		return speech{}, false
	}
	frames := data[headerSize:]
	return speech{binary.LittleEndian.Uint16(data[1:]), frames[:data[0]], frames[data[0]:]}, true
}

func appendMute(data []byte, id riposte.PlayerID) []byte {
	return binary.LittleEndian.AppendUint32(append(data, muteMark), uint32(id))
}

func parseMute(data []byte) (riposte.PlayerID, bool) {
	if len(data) != 5 || data[0] != muteMark {
		return 0, false
	}
	return riposte.PlayerID(binary.LittleEndian.Uint32(data[1:])), true
}
