package transport

import "time"

const (
	// messageCost is added to a waiting message's size, so that the limits below also bound empty messages.
	messageCost = 64

	maxUnreadUnreliable = 1 << 20 // then new ones are dropped
	maxUnreadReliable   = 4 << 20 // then packets with segments go unacknowledged, which holds the sender back
)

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
	if ch.inSegments() {
		return &in.reliable
	}
	return &in.unreliable
}

// add copies a message in.
func (in *inbox) add(ch Channel, data []byte, at time.Time) {
	if !ch.inSegments() && in.unreliable >= maxUnreadUnreliable {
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
