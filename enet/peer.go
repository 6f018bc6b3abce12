package enet

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/transport"
)

const (
	pingInterval = 500 * time.Millisecond
	// disconnectTries bounds the repeats of a disconnect. libenet acknowledges one only once, and then forgets the peer.
	disconnectTries = 5
)

type state uint8

const (
	dialling  state = iota // connect is on its way
	answering              // verify is on its way
	connected
	draining  // Disconnect was called, and reliable messages are still on their way
	leaving   // disconnect is on its way
	lingering // the other end has left, and may ask again for its acknowledgement
	gone
)

// A Peer is the other end of a connection. It is never reused, so it can key a map.
type Peer struct {
	host  *Host
	addr  transport.Addr
	state state

	id      uint16
	session uint8
	remote  header // the id and session that the other end expects
	terms   terms
	cookie  uint16

	connectCode, code uint32 // what the other end said on connecting, and what this one will say on leaving

	// since is when the handshake, or the end, began.
	since, heard, pinged time.Time
	rtt                  roundTrip
	// These limit the datagrams that are read, the room that fragments reserve, and the unreliable bytes that are sent.
	arrivals, reservations, departures *rate.Limiter

	channels      []channel
	controlNumber uint16
	unsequenced   uint16 // the order of the last such message sent
	out           outbox
	in            inbox
}

// A channel holds the places that its two streams have reached.
type channel struct {
	sent, delivered place
	assembly        assembly
}

// A place is a reliable command's number, and a count of the unreliable messages since.
type place struct{ number, order uint16 }

// Addr returns the peer's address, which never changes.
func (p *Peer) Addr() transport.Addr { return p.addr }

// Channels returns how many the two ends agreed on, which may be as few as one.
func (p *Peer) Channels() int { return int(p.terms.channels) }

// RTT returns the smoothed round trip, or zero until there is a measurement.
func (p *Peer) RTT() time.Duration { return p.rtt.mean }

// Disconnect delivers the reliable messages that are queued, and then ends the connection with a code. No more messages
// are received. A Disconnected event follows, within Config.Timeout.
func (p *Peer) Disconnect(code uint32) {
	if p.state == connected || p.state == dialling {
		p.state, p.code, p.since = draining, code, p.host.now
	}
}

func (p *Peer) isAt(addr transport.Addr) bool {
	return addr.Remote == p.addr.Remote && addr.Via == p.addr.Via
}

func (p *Peer) isOver() bool { return p.state >= lingering }

// runTimers does what falls due without a packet.
func (p *Peer) runTimers() {
	now, limit := p.host.now, p.host.config.Timeout
	if p.state == dialling && p.out.oldest() == nil {
		p.heard = now // Connect may have been called long after the host last saw the time.
	}
	oldest := p.out.oldest()
	late := now.Sub(p.heard) > limit || oldest != nil && now.Sub(oldest.first) > limit ||
		p.state >= draining && now.Sub(p.since) > limit
	switch {
	case p.isOver():
	case p.state == draining && p.remote.id == noID:
		p.end(Event{})
	case p.state == leaving && (late || oldest == nil || oldest.tries > disconnectTries):
		p.end(Event{})
	case late:
		p.abort(p.code, ErrTimeout)
	case p.state == draining && p.out.isEmpty():
		p.state = leaving
		p.sendControl(command{verb: verbDisconnect, code: p.code})
	case p.state == connected && oldest == nil && now.Sub(p.pinged) >= pingInterval:
		p.pinged = now
		p.sendControl(command{verb: verbPing})
	}
}

// disconnectNow is a disconnect that expects no answer.
func disconnectNow(code uint32) command {
	return command{verb: verbDisconnect, flags: isUnsequenced, channel: control, code: code}
}

func (p *Peer) abort(code uint32, err error) {
	if p.remote.id != noID {
		p.host.reply(p.addr, p.remote, disconnectNow(code))
	}
	p.end(Event{Err: err})
}

func (p *Peer) end(e Event) {
	p.host.forget(p)
	p.report(e)
}

// left handles the other end's disconnect.
func (p *Peer) left(head header, c *command) {
	e := Event{Code: c.code}
	if c.flags&wantsAck == 0 {
		if c.code == CodeFull {
			e.Err = ErrFull
		}
		p.end(e)
		return
	}
	p.host.reply(p.addr, p.remote, command{verb: verbAck, channel: c.channel, number: c.number, time: head.time})
	if p.state != lingering {
		p.state, p.since = lingering, p.host.now
		p.host.addPending(p)
		p.report(e)
	}
}

// report frees the peer's stores, since the program may keep hold of it.
func (p *Peer) report(e Event) {
	p.channels, p.out, p.in = nil, outbox{}, inbox{}
	e.Kind, e.Peer = Disconnected, p
	p.host.handle(e)
}
