package transport

import (
	"encoding/binary"
	"time"
)

// A data packet:
//
//	4 bits   0xE
//	28 bits  connection id: the server's tag (12), then a slot in its table (16)
//	2 bytes  packet number, low bits
//	         encrypted from here:
//	2 bytes  largest packet number received, low bits
//	1 byte   how long ago that packet arrived
//	2 bytes  a bit for each of the 16 packets before it
//	         frames
//	16 bytes authentication tag
const (
	kindData = 0xe0
	kindMask = 0xf0

	headerSize = 6
	ackSize    = 5
	tagSize    = 16
	minData    = headerSize + ackSize + tagSize

	slotCount = 1 << 16
	maxTag    = 1<<12 - 1
)

var be = binary.BigEndian

type connID uint32

func makeConnID(tag, slot int) connID { return connID(tag*slotCount + slot) }
func (id connID) tag() int            { return int(id / slotCount) }
func (id connID) slot() int           { return int(id % slotCount) }

// dataID returns the connection id of a data packet, and false for any other packet.
func dataID(packet []byte) (connID, bool) {
	if len(packet) < minData || len(packet) > MaxPacket || packet[0]&kindMask != kindData {
		return 0, false
	}
	return connID(be.Uint32(packet) &^ (kindMask << 24)), true
}

func appendHeader(b []byte, id connID, number uint64) []byte {
	return be.AppendUint16(be.AppendUint32(b, kindData<<24|uint32(id)), uint16(number))
}

// ack says which of the peer's packets have arrived.
type ack struct {
	largest uint16
	delay   ackDelay
	recent  uint16 // bit i stands for packet largest-1-i
	older   []byte // the same, onwards from bit 16
}

const recentBits = 16

func (a *ack) append(b []byte) []byte {
	return be.AppendUint16(append(be.AppendUint16(b, a.largest), byte(a.delay)), a.recent)
}

// parseAck reads the acknowledgement that opens a decrypted packet, and returns the frames after it.
func parseAck(body []byte) (a ack, frames []byte) {
	a = ack{largest: be.Uint16(body), delay: ackDelay(body[2]), recent: be.Uint16(body[3:])}
	frames = body[ackSize:]
	if len(frames) >= 2 && frames[0] == frameOlderAcks && int(frames[1]) <= len(frames)-2 {
		end := 2 + int(frames[1])
		a.older, frames = frames[2:end], frames[end:]
	}
	return a, frames
}

// reports returns what the acknowledgement says of the packet that is this far behind the largest.
func (a *ack) reports(behind uint64) (arrived, covered bool) {
	if behind == 0 {
		return true, true
	}
	if behind <= recentBits {
		return a.recent>>(behind-1)&1 != 0, true
	}
	if i := behind - 1 - recentBits; i/8 < uint64(len(a.older)) {
		return a.older[i/8]>>(i%8)&1 != 0, true
	}
	return false, false
}

// ackDelay is a duration in one byte: fine steps for the first 128 values, then coarse ones.
type ackDelay uint8

const (
	fineStep   = 250 * time.Microsecond
	coarseStep = 2 * time.Millisecond
	fineSteps  = 128
	fineRange  = fineSteps * fineStep

	longDelay ackDelay = 255 // this long or longer, and so no use for measuring the round trip
)

func makeAckDelay(d time.Duration) ackDelay {
	if d < fineRange {
		return ackDelay(max(d, 0) / fineStep)
	}
	return ackDelay(min(fineSteps+(d-fineRange)/coarseStep, time.Duration(longDelay)))
}

func (d ackDelay) duration() time.Duration {
	if d < fineSteps {
		return time.Duration(d) * fineStep
	}
	return fineRange + time.Duration(d-fineSteps)*coarseStep
}
