package transport

import (
	"fmt"
	"time"
)

// Channels is the number of channels of each mode. Their indexes start at 0.
const Channels = 16

// Channel names a stream of messages by its mode and index. The name travels with each message, so the ends need not
// declare their channels. The zero value is Unreliable(0).
type Channel uint8

const (
	modeUnreliable Channel = 0x00
	modeReliable   Channel = 0x30
	indexMask      Channel = Channels - 1
	noChannel      Channel = 0xff
)

// Unreliable returns a channel whose messages arrive at most once, in any order.
// [Conn.Send] rejects a channel whose index is out of range.
func Unreliable(index int) Channel { return modeUnreliable.at(index) }

// Reliable returns a channel whose messages arrive exactly once, in order. A loss on one channel delays no other.
// [Conn.Send] rejects a channel whose index is out of range.
func Reliable(index int) Channel { return modeReliable.at(index) }

func (c Channel) at(index int) Channel {
	if index < 0 || index >= Channels {
		return noChannel
	}
	return c | Channel(index)
}

func (c Channel) mode() Channel { return c &^ indexMask }
func (c Channel) index() uint8  { return uint8(c & indexMask) }

// String returns the channel's mode and index, such as "reliable 2".
func (c Channel) String() string {
	switch c.mode() {
	case modeUnreliable:
		return fmt.Sprintf("unreliable %d", c.index())
	case modeReliable:
		return fmt.Sprintf("reliable %d", c.index())
	}
	return "invalid channel"
}

// Message is what one call of [Conn.Send] sent.
type Message struct {
	Channel Channel
	// Data is valid until the next Receive on the connection, its client or its server.
	Data []byte
	// At is the arrival time of the packet that made the message ready.
	At time.Time
}
