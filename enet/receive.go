package enet

import (
	"fmt"
	"time"
)

// maxAcks bounds the acknowledgements that wait for a Flush. A command past it is repeated, and acknowledged then.
const maxAcks = 4096

// An inbox holds what a peer has sent that cannot be delivered yet, and what it is owed.
type inbox struct {
	acks     []ack
	early    map[slot]*command // reliable commands ahead of their turn
	waiting  []*command        // unreliable messages behind a missing reliable one, by order
	partials []*partialMessage // unreliable messages with fragments missing, oldest first
	repeats  repeatFilter
	held     int // bytes in early, waiting and partials
	assembly int // bytes in the channels' assemblies
}

type ack struct {
	slot
	time uint16
}

func (p *Peer) receive(head header, commands []command) {
	if p.state == answering && !p.confirm(commands) {
		return
	}
	p.heard = p.host.now
	for i := range commands {
		c := &commands[i]
		if c.verb == verbDisconnect && (p.state != lingering || c.flags&wantsAck != 0) {
			p.left(head, c)
		}
		if p.isOver() {
			return
		}
		taken, err := p.handleCommand(c)
		if err != nil {
			p.abort(CodeViolation, err)
			return
		}
		if taken && head.timed && c.flags&wantsAck != 0 && len(p.in.acks) < maxAcks {
			p.in.acks = append(p.in.acks, ack{slot{c.channel, c.number}, head.time})
		}
	}
}

// handleCommand reports whether the command was taken. A reliable one that was not goes unacknowledged, and so comes
// again.
func (p *Peer) handleCommand(c *command) (taken bool, err error) {
	if p.channels == nil {
		return p.state == dialling && c.verb == verbVerify && p.verified(c.terms), nil
	}
	switch c.verb {
	case verbAck:
		p.acknowledged(c)
	case verbBandwidth:
		p.terms.incoming = c.terms.incoming
	case verbReliable, verbFragment, verbUnreliable, verbUnreliableFragment, verbUnsequenced:
		return p.takeMessage(c)
	}
	return true, nil
}

func (p *Peer) acknowledged(c *command) {
	first, ok := p.out.acknowledge(c.channel, c.number)
	// The echo says which try this answers. One from before the first is false.
	sample := time.Duration(p.host.clock()-c.time) * time.Millisecond
	if ok && sample <= p.host.now.Sub(first)+time.Millisecond {
		p.rtt.add(sample)
	}
}

func (p *Peer) takeMessage(c *command) (taken bool, err error) {
	if err := p.check(c); err != nil {
		return false, err
	}
	switch c.verb {
	case verbReliable, verbFragment:
		return p.takeReliable(c)
	case verbUnreliable:
		p.takeUnreliable(c)
	case verbUnreliableFragment:
		err = p.takeUnreliableFragment(c)
	case verbUnsequenced:
		if p.in.repeats.isNew(c.order) {
			p.deliver(c.channel, Unsequenced, c.data)
		}
	}
	return true, err
}

// check refuses a message that is too large at its first fragment, before any of it is stored.
func (p *Peer) check(c *command) error {
	size, limit := max(int64(c.total), int64(len(c.data))), p.host.config.MaxMessage
	fragment := c.verb == verbFragment || c.verb == verbUnreliableFragment
	switch {
	case int(c.channel) >= len(p.channels):
		return fmt.Errorf("%w: it used channel %d of %d", ErrProtocol, c.channel, len(p.channels))
	case size > int64(limit):
		return fmt.Errorf("%w: the peer sent %d bytes, and Config.MaxMessage is %d", ErrTooLarge, size, limit)
	case fragment && (c.index >= c.count || c.count > c.total || int64(c.offset)+int64(len(c.data)) > int64(c.total)):
		return errFragments
	}
	return nil
}

func (p *Peer) deliver(channel uint8, delivery Delivery, data []byte) {
	if p.state == connected {
		p.host.handle(Event{Kind: Received, Peer: p, Channel: channel, Delivery: delivery, Data: data})
	}
}

// reserve charges the store of what is ahead of its turn, if that has room.
func (p *Peer) reserve(bytes int) bool {
	if p.in.held+overhead+bytes > p.host.config.Buffer {
		return false
	}
	p.in.held += overhead + bytes
	return true
}

func (p *Peer) refund(bytes int) { p.in.held -= overhead + bytes }

func (c *command) clone() *command {
	kept := *c
	kept.data = append([]byte(nil), c.data...)
	return &kept
}
