package transport

import (
	"errors"
	"time"
)

// keptBuffers is how many buffers for early segments are kept for reuse.
const keptBuffers = 16

var (
	errSegment = errors.New("a malformed segment")
	errWindow  = errors.New("a segment beyond the window")
	errQuota   = errors.New("too many unfinished messages")
	errSize    = errors.New("a message over the size limit")
)

// earlySegment waits for the ones before it. Its data is nil until it arrives.
type earlySegment struct {
	data []byte
	last bool
}

type receiveChannel struct {
	early   ring[earlySegment] // head is the segment that is needed next
	partial []byte             // the message so far; it grows only as data comes
}

// assembler puts segments in order and joins them into messages.
type assembler struct {
	maxMessage int
	held       int    // segments that are early or in a partial message
	total      uint64 // segments taken in order
	spare      [][]byte
	channels   [Channels]*receiveChannel // made on first use
}

// add takes the contents of a reliable frame, and posts the messages that it completes.
func (a *assembler) add(f frame, at time.Time, in *inbox) error {
	if len(f.data) < segmentHeader {
		return errSegment
	}
	word, data := uint32(f.data[0])<<16|uint32(be.Uint16(f.data[1:])), f.data[segmentHeader:]
	last := word&lastSegment != 0
	if len(data) > segmentSize || !last && len(data) < segmentSize {
		return errSegment
	}
	if a.channels[f.channel.index()] == nil {
		a.channels[f.channel.index()] = new(receiveChannel)
	}
	ch := a.channels[f.channel.index()]
	ahead := (uint64(word) - ch.early.head) % lastSegment
	switch {
	case ahead >= lastSegment/2:
		return nil // a repeat of one that was taken
	case ahead >= segmentWindow:
		return errWindow
	}
	for uint64(ch.early.len()) <= ahead {
		ch.early.push(earlySegment{})
	}
	slot := ch.early.at(ch.early.head + ahead)
	if slot.data != nil {
		return nil
	}
	if a.held++; a.held > segmentQuota(a.maxMessage) {
		return errQuota
	}
	*slot = earlySegment{append(a.buffer(), data...), last}
	return a.advance(f.channel, at, in)
}

func (a *assembler) buffer() []byte {
	n := len(a.spare)
	if n == 0 {
		return make([]byte, 0, segmentSize)
	}
	buf := a.spare[n-1]
	a.spare = a.spare[:n-1]
	return buf
}

// advance takes a channel's segments for as long as they are in order.
func (a *assembler) advance(name Channel, at time.Time, in *inbox) error {
	ch := a.channels[name.index()]
	for ch.early.len() > 0 && ch.early.front().data != nil {
		seg := ch.early.pop()
		if len(ch.partial)+len(seg.data) > a.maxMessage {
			return errSize
		}
		ch.partial = append(ch.partial, seg.data...)
		if len(a.spare) < keptBuffers {
			a.spare = append(a.spare, seg.data[:0])
		}
		a.total++
		if !seg.last {
			continue
		}
		a.held -= segmentsIn(len(ch.partial))
		if cap(ch.partial) > keptBytes {
			in.adopt(name, ch.partial, at)
			ch.partial = nil
		} else {
			in.add(name, ch.partial, at)
			ch.partial = ch.partial[:0]
		}
	}
	return nil
}
