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
	messages             ring[queuedMessage]
	bytes                byteQueue
	unreliable, reliable int // the cost of what waits
}

type queuedMessage struct {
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
	in.post(queuedMessage{at: at, size: int32(len(data)), channel: ch})
}

// adopt takes a message without copying it.
func (in *inbox) adopt(ch Channel, data []byte, at time.Time) {
	in.post(queuedMessage{at: at, large: data, size: int32(len(data)), channel: ch})
}

func (in *inbox) post(m queuedMessage) {
	*in.account(m.channel) += messageCost + int(m.size)
	in.messages.push(m)
}

func (in *inbox) take() (Message, bool) {
	if in.messages.len() == 0 {
		return Message{}, false
	}
	m := in.messages.pop()
	if in.messages.len() == 0 {
		in.messages.head, in.messages.tail = 0, 0 // the next tick then uses the same cache line
	}
	*in.account(m.channel) -= messageCost + int(m.size)
	data := m.large
	if data == nil {
		data = in.bytes.pop(int(m.size))
	}
	return Message{m.channel, data, m.at}, true
}
