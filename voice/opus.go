package voice

import "time"

const (
	usualLength = 20 * time.Millisecond
	maxLength   = 120 * time.Millisecond

	// The low bits of an Opus packet's first byte say how many parts follow (RFC 6716, section 3.1).
	countBits = 3
)

// length returns how long a packet sounds, from its first bytes. What cannot be Opus is given the usual length.
func length(packet []byte) time.Duration {
	parts := 1
	switch packet[0] & countBits {
	case 1, 2:
		parts = 2
	case 3:
		parts = 0
		if len(packet) > 1 {
			parts = int(packet[1] & 63)
		}
	}
	if d := time.Duration(parts) * partLength(packet[0]); d > 0 && d <= maxLength {
		return d
	}
	return usualLength
}

func partLength(first byte) time.Duration {
	switch config := first >> 3; {
	case config < 12: // SILK
		return [...]time.Duration{10, 20, 40, 60}[config%4] * time.Millisecond
	case config < 16: // hybrid
		return 10 * time.Millisecond << (config % 2)
	default: // CELT
		return stampStep << (config % 4)
	}
}

// blank returns the whole of a packet in the same mode as another, with one part of no bytes. A decoder takes that for
// a loss, and fills it by continuing the sound (section 3.2.1).
func blank(packet []byte) byte { return packet[0] &^ countBits }
