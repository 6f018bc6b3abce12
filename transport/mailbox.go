package transport

import "time"

const (
	// messageCost is added to a waiting message's size, so that the limits below also bound empty messages.
	messageCost = 64

	maxUnsent           = 512 << 10 // unreliable messages between two flushes; then Send fails
	maxUnreadUnreliable = 1 << 20   // then new ones are dropped
	maxUnreadReliable   = 4 << 20   // then packets with segments go unacknowledged, which holds the sender back
)

// outbox holds unreliable messages until the next flush.
type outbox struct {
	records []byte // for each: channel, two bytes of size, data
	read    int
}

func (o *outbox) empty() bool { return o.read == len(o.records) }

func (o *outbox) add(ch Channel, data []byte) error {
	if len(o.records)+messageHeader+len(data) > maxUnsent {
		return ErrBusy
	}
	o.records = append(be.AppendUint16(append(o.records, byte(ch)), uint16(len(data))), data...)
	return nil
}

func (o *outbox) nextSize() int { return int(be.Uint16(o.records[o.read+1:])) }

// fill moves messages into a packet, in order, while they fit.
func (o *outbox) fill(d *draft) {
	for !o.empty() && d.fits(o.nextSize()) {
		record := o.records[o.read:][:messageHeader+o.nextSize()]
		d.addMessage(Channel(record[0]), record[messageHeader:])
		o.read += len(record)
	}
}

func (o *outbox) clear() { o.records, o.read = o.records[:0], 0 }

// inbox holds whole messages until the application reads them.
type inbox struct {
	letters              ring[letter]
	bytes                byteQueue
	unreliable, reliable int // the cost of what waits
}

type letter struct {
	at      time.Time
	large   []byte // the data, if it is not in the byte queue
	size    int32
	channel Channel
}

func (in *inbox) backedUp() bool { return in.reliable >= maxUnreadReliable }

func (in *inbox) account(ch Channel) *int {
	if ch.mode() == modeReliable {
		return &in.reliable
	}
	return &in.unreliable
}

// add copies a message in.
func (in *inbox) add(ch Channel, data []byte, at time.Time) {
	if ch.mode() == modeUnreliable && in.unreliable >= maxUnreadUnreliable {
		return
	}
	in.bytes.push(data)
	in.post(letter{at: at, size: int32(len(data)), channel: ch})
}

// adopt takes a message without copying it.
func (in *inbox) adopt(ch Channel, data []byte, at time.Time) {
	in.post(letter{at: at, large: data, size: int32(len(data)), channel: ch})
}

func (in *inbox) post(l letter) {
	*in.account(l.channel) += messageCost + int(l.size)
	in.letters.push(l)
}

func (in *inbox) take() (Message, bool) {
	if in.letters.len() == 0 {
		return Message{}, false
	}
	l := in.letters.pop()
	if in.letters.len() == 0 {
		in.letters.head, in.letters.tail = 0, 0 // the next tick then uses the same cache line
	}
	*in.account(l.channel) -= messageCost + int(l.size)
	data := l.large
	if data == nil {
		data = in.bytes.pop(int(l.size))
	}
	return Message{l.channel, data, l.at}, true
}
