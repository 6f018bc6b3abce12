package transport

import (
	"errors"
	"time"
)

// maxSpareBuffers is how many buffers for early segments are kept for reuse.
const maxSpareBuffers = 16

var (
	errSegment = errors.New("a malformed segment")
	errWindow  = errors.New("a segment beyond the window")
	errQuota   = errors.New("too many unfinished messages")
	errSize    = errors.New("a message over the size limit")
)

// earlySegment waits for the ones before it.
type earlySegment struct {
	data    []byte
	label   label
	arrived bool
	posted  bool // its message was of an unordered channel, and has gone ahead
}

type receiveChannel struct {
	early    ring[earlySegment] // head is the segment that is needed next
	partial  []byte             // the message so far; it grows only as data comes
	received uint64             // bytes
}

// assembler puts segments in order and joins them into messages.
type assembler struct {
	maxMessage int
	held       int    // segments that are early or in a partial message
	total      uint64 // segments taken in order
	spare      [][]byte
	overtaking []byte                  // a buffer for overtake
	channels   *[lanes]*receiveChannel // made on first use
}

func (a *assembler) channel(l lane) *receiveChannel {
	if a.channels == nil {
		a.channels = new([lanes]*receiveChannel)
	}
	if a.channels[l] == nil {
		a.channels[l] = new(receiveChannel)
	}
	return a.channels[l]
}

// add takes a segment, and posts the messages that it completes.
func (a *assembler) add(p piece, at time.Time, in *inbox) error {
	// Only a message's last segment is short, and only an empty message has an empty one.
	if n := len(p.data); n > segmentSize || p.label&labelLast == 0 && n < segmentSize ||
		p.label&labelFirst == 0 && n == 0 {
		return errSegment
	}
	ch := a.channel(p.channel.lane())
	ahead := (uint64(p.label) - ch.early.head) % labelNumbers
	switch {
	case ahead >= labelNumbers/2:
		return nil // a repeat of one that was taken
	case ahead >= segmentWindow:
		return errWindow
	}
	for uint64(ch.early.len()) <= ahead {
		ch.early.push(earlySegment{})
	}
	slot := ch.early.at(ch.early.head + ahead)
	if slot.arrived {
		return nil
	}
	a.held++
	if a.held > segmentQuota(a.maxMessage) {
		return errQuota
	}
	*slot = earlySegment{data: append(a.buffer(), p.data...), label: p.label, arrived: true}
	ch.received += uint64(len(p.data))
	if err := a.advance(p.channel, at, in); err != nil || ahead == 0 || p.channel.mode() != modeUnordered {
		return err
	}
	return a.overtake(p.channel, ch.early.head+ahead, at, in)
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

// consume appends a segment to a message.
func (a *assembler) consume(message, segment []byte) ([]byte, error) {
	if len(message)+len(segment) > a.maxMessage {
		return nil, errSize
	}
	message = append(message, segment...)
	if len(a.spare) < maxSpareBuffers {
		a.spare = append(a.spare, segment[:0])
	}
	return message, nil
}

// advance takes a channel's segments for as long as they are in order.
func (a *assembler) advance(name Channel, at time.Time, in *inbox) (err error) {
	ch := a.channels[name.lane()]
	for ch.early.len() > 0 && ch.early.front().arrived {
		seg := ch.early.pop()
		a.total++
		if starts := seg.label&labelFirst != 0; !seg.posted && starts != (len(ch.partial) == 0) {
			return errSegment
		}
		if seg.posted {
			continue
		}
		ch.partial, err = a.consume(ch.partial, seg.data)
		if err != nil {
			return err
		}
		if seg.label&labelLast != 0 {
			ch.partial = a.post(name, ch.partial, at, in)
		}
	}
	return nil
}

// post delivers a message, and returns a buffer for the next.
func (a *assembler) post(name Channel, message []byte, at time.Time, in *inbox) []byte {
	a.held -= segmentsIn(len(message))
	if cap(message) > keptBytes {
		in.adopt(name, message, at)
		return nil
	}
	in.add(name, message, at)
	return message[:0]
}

// overtake posts the message around an early segment, if all of it has arrived.
func (a *assembler) overtake(name Channel, number uint64, at time.Time, in *inbox) (err error) {
	early := &a.channels[name.lane()].early
	waits := func(n uint64) bool { return n-early.head < uint64(early.len()) && early.at(n).data != nil }
	first, last := number, number
	for waits(last) && early.at(last).label&labelLast == 0 {
		last++
	}
	if !waits(last) {
		return nil
	}
	for waits(first) && early.at(first).label&labelFirst == 0 {
		first--
	}
	if !waits(first) {
		return nil
	}
	for n := first; n <= last; n++ {
		seg := early.at(n)
		if n < last && seg.label&labelLast != 0 {
			return errSegment
		}
		a.overtaking, err = a.consume(a.overtaking, seg.data)
		if err != nil {
			return err
		}
		seg.data, seg.posted = nil, true
	}
	a.overtaking = a.post(name, a.overtaking, at, in)
	return nil
}

func (a *assembler) discard() {
	if a.channels != nil {
		for _, ch := range a.channels {
			if ch != nil {
				*ch = receiveChannel{received: ch.received}
			}
		}
	}
	*a = assembler{channels: a.channels}
}
