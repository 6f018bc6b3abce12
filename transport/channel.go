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
	modeSequenced  Channel = 0x10
	modeUnordered  Channel = 0x20
	modeReliable   Channel = 0x30
	indexMask      Channel = Channels - 1
	channelCount           = 4 * Channels
	noChannel      Channel = 0xff
)

// Unreliable returns a channel whose messages arrive at most once, in any order.
// Here and in the other modes, [Conn.Send] rejects a channel whose index is out of range.
func Unreliable(index int) Channel { return modeUnreliable.at(index) }

// Sequenced returns a channel whose messages arrive at most once, and never after a later one of the same channel.
func Sequenced(index int) Channel { return modeSequenced.at(index) }

// Unordered returns a channel whose messages arrive exactly once, each as soon as it is whole.
func Unordered(index int) Channel { return modeUnordered.at(index) }

// Reliable returns a channel whose messages arrive exactly once, in order. A loss on one channel delays no other.
func Reliable(index int) Channel { return modeReliable.at(index) }

func (c Channel) at(index int) Channel {
	if index < 0 || index >= Channels {
		return noChannel
	}
	return c | Channel(index)
}

func (c Channel) mode() Channel { return c &^ indexMask }
func (c Channel) index() uint8  { return uint8(c & indexMask) }

func (c Channel) valid() bool { return c < channelCount }

// inSegments reports whether a valid channel is of one of the two reliable modes.
func (c Channel) inSegments() bool { return c >= modeUnordered }

// A lane numbers the channels of both reliable modes from 0.
type lane uint8

const lanes = 2 * Channels

func (c Channel) lane() lane    { return lane(c - modeUnordered) }
func (l lane) channel() Channel { return Channel(l) + modeUnordered }

// String returns the channel's mode and index, such as "reliable 2".
func (c Channel) String() string {
	if !c.valid() {
		return "invalid channel"
	}
	return fmt.Sprintf("%s %d", [...]string{"unreliable", "sequenced", "unordered", "reliable"}[c/Channels], c.index())
}

var errNoChannel = fmt.Errorf("no such channel: its index must be from 0 to %d", Channels-1)

// priorities is nil until one is set.
type priorities [channelCount]int8

func (p *priorities) of(ch Channel) int8 {
	if p == nil {
		return 0
	}
	return p[ch]
}

// Message is what one call of [Conn.Send] sent.
type Message struct {
	Channel Channel
	// Data is valid until the next Receive on the connection, its client or its server.
	Data []byte
	// At is the arrival time of the packet that made the message ready.
	At time.Time
}
