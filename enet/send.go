package enet

import (
	"fmt"
	"math"

	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/transport"
)

// Send copies a message into the queue for the next Flush, in fragments if it is larger than a datagram. If the queue
// has no room for all of it, Send returns [ErrBusy] and the connection goes on without it.
func (p *Peer) Send(channel uint8, delivery Delivery, data []byte) error {
	config := &p.host.config
	switch {
	case p.state != connected:
		return ErrNotConnected
	case int(channel) >= len(p.channels):
		return fmt.Errorf("enet: no channel %d: the connection has %d", channel, len(p.channels))
	case delivery > Unsequenced:
		return fmt.Errorf("enet: no such delivery: %d", delivery)
	case len(data) > config.MaxMessage:
		return fmt.Errorf("%w: %d bytes, and Config.MaxMessage is %d", ErrTooLarge, len(data), config.MaxMessage)
	}
	room := int(p.terms.mtu) - headerSize - fixedSize[verbFragment]
	count := max(1, (len(data)+room-1)/room)
	if !p.out.hasRoom(count, len(data), config.Buffer) {
		return ErrBusy
	}
	sent := &p.channels[channel].sent
	c := p.frame(sent, delivery, count > 1)
	c.channel, c.count, c.total = channel, uint32(count), uint32(len(data))
	for i := range count {
		if c.flags&wantsAck != 0 {
			*sent = place{number: sent.number + 1}
			c.number = sent.number
		}
		c.index, c.offset, c.data = uint32(i), uint32(i*room), data[i*room:min(len(data), (i+1)*room)]
		p.out.push(&c)
	}
	return nil
}

// frame returns what the commands of a message have in common.
func (p *Peer) frame(sent *place, delivery Delivery, fragmented bool) command {
	if delivery == Unsequenced && !fragmented {
		p.unsequenced++
		return command{verb: verbUnsequenced, flags: isUnsequenced, order: p.unsequenced}
	}
	// The order may not wrap, and only a reliable message resets it.
	if delivery == Reliable || sent.order == math.MaxUint16 {
		if fragmented {
			return command{verb: verbFragment, flags: wantsAck, order: sent.number + 1}
		}
		return command{verb: verbReliable, flags: wantsAck}
	}
	sent.order++
	if fragmented {
		return command{verb: verbUnreliableFragment, number: sent.number, order: sent.order}
	}
	return command{verb: verbUnreliable, number: sent.number, order: sent.order}
}

func (p *Peer) sendControl(c command) {
	p.controlNumber++
	c.flags, c.channel, c.number = wantsAck, control, p.controlNumber
	p.out.push(&c)
}

func (p *Peer) flush(d *datagram) {
	head := p.remote
	head.time = p.host.clock()
	d.begin(p.addr, head, int(p.terms.mtu))
	for _, a := range p.in.acks {
		d.add(&command{verb: verbAck, channel: a.channel, number: a.number, time: a.time})
	}
	p.in.acks = p.in.acks[:0]
	p.out.repeat(d, &p.rtt)
	p.out.launch(d, int(p.terms.window), p.withinBandwidth)
	d.finish()
}

// withinBandwidth reports whether the bandwidth that the peer has declared has room for an unreliable command.
func (p *Peer) withinBandwidth(size int) bool {
	declared := int(min(p.terms.incoming, math.MaxInt32))
	if declared > 0 && (p.departures == nil || p.departures.Limit() != rate.Limit(declared)) {
		p.departures = rate.NewLimiter(rate.Limit(declared), max(declared, transport.MaxPacket))
	}
	return declared == 0 || p.departures.AllowN(p.host.now, size)
}
