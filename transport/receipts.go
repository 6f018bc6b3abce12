package transport

import "fmt"

// maxReceipts bounds the tracked messages whose receipts have not been read.
const maxReceipts = 4096

// Receipt tells the fate of a message that was sent with [Conn.Track].
type Receipt struct {
	Tag uint64
	// Delivered is set if the message's packet reached the peer, which still drops a sequenced message that was
	// overtaken, and any while it has 1 MiB unread. Otherwise it was lost or, rarely, came very late or had all its
	// acknowledgements lost.
	Delivered bool
}

// receipts follows tracked messages from their packets to the application. A connection has none until it needs one.
type receipts struct {
	queued int // in the outbox
	flying ring[trackedMessage]
	ready  ring[Receipt]
}

type trackedMessage struct {
	tag, packet uint64
}

// Track is Send on an unreliable or sequenced channel, for a message whose fate [Conn.Receipt] will tell under a tag of
// the caller's choice. The error is ErrBusy if 4,096 receipts are owed or unread.
func (c *Conn) Track(ch Channel, msg []byte, tag uint64) error {
	if ch.valid() && ch.inSegments() {
		return fmt.Errorf("a message on %v is never lost, so it has no receipt: see Progress", ch)
	}
	if c.receipts == nil {
		c.receipts = new(receipts)
	}
	r := c.receipts
	if c.err == nil && r.queued+r.flying.len()+r.ready.len() >= maxReceipts {
		return ErrBusy
	}
	if err := c.Send(ch, msg); err != nil {
		return err
	}
	c.outbox.track(len(msg), tag)
	r.queued++
	return nil
}

// Receipt returns the next receipt, if there is one. Every tracked message gets one, at the latest when the connection
// is done.
func (c *Conn) Receipt() (Receipt, bool) {
	if c.receipts == nil || c.receipts.ready.len() == 0 {
		return Receipt{}, false
	}
	return c.receipts.ready.pop(), true
}

// leave notes that a tracked message has left the outbox, in a packet or in none.
func (r *receipts) leave(tag, packet uint64) {
	r.queued--
	if packet == 0 {
		r.ready.push(Receipt{Tag: tag})
	} else {
		r.flying.push(trackedMessage{tag, packet})
	}
}

// settle issues the receipts of all packets up to one.
func (r *receipts) settle(packet uint64, delivered bool) {
	for r != nil && r.flying.len() > 0 && r.flying.front().packet <= packet {
		r.ready.push(Receipt{r.flying.pop().tag, delivered})
	}
}

// Progress counts the bytes of one reliable or unordered channel since the connection began.
type Progress struct {
	// Queued is what Send has taken, and Acknowledged how much of it, from the start, the peer has.
	Queued, Acknowledged uint64
	// Received is what has come from the peer, in whole messages and in parts of unfinished ones.
	Received uint64
}

// Progress returns how far a channel's transfers have come. It is zero for an unreliable or sequenced channel.
func (c *Conn) Progress(ch Channel) (p Progress) {
	if !ch.valid() || !ch.inSegments() {
		return p
	}
	if all := c.sender.channels; all != nil && all[ch.lane()] != nil {
		p.Queued, p.Acknowledged = all[ch.lane()].queued, all[ch.lane()].acknowledged
	}
	if all := c.assembler.channels; all != nil && all[ch.lane()] != nil {
		p.Received = all[ch.lane()].received
	}
	return p
}
