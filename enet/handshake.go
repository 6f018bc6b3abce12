package enet

// A client sends connect, the server answers verify, and the client acknowledges that. Until then the client's address
// may be forged, so it takes no seat, and is sent nothing but one answer for each datagram.

import (
	"math/rand/v2"
	"slices"

	"github.com/riposte-net/riposte/internal/net/subnet"
	"github.com/riposte-net/riposte/transport"
)

const (
	// maxPending bounds the handshakes in progress. A new one displaces the oldest.
	maxPending = 1024
	// handshakeNumber is the number of both connect and verify: each is its sender's first command.
	handshakeNumber = 1
	anySession      = 0xFF

	minWindow, maxWindow = 4 << 10, 64 << 10
	// libenet's defaults for its throttle.
	throttleInterval, throttleStep = 5000, 2
)

// Connect starts a connection, and gives the other host a code. A Connected or Disconnected event follows.
func (h *Host) Connect(addr transport.Addr, code uint32) (*Peer, error) {
	if h.closed {
		return nil, ErrNotConnected
	}
	if !h.hasRoom(addr) {
		return nil, ErrFull
	}
	p := h.newPeer(addr, dialling)
	p.remote.id = noID
	p.terms = terms{
		id: p.id, clientSession: anySession, serverSession: anySession,
		mtu: transport.MaxPacket, window: maxWindow, channels: uint32(h.config.Channels),
		interval: throttleInterval, speedsUp: throttleStep, slowsDown: throttleStep, nonce: rand.Uint32(),
	}
	p.sendControl(command{verb: verbConnect, terms: p.terms, code: code})
	h.peers = append(h.peers, p)
	return p, nil
}

// answer handles a connect.
func (h *Host) answer(from transport.Addr, c *command) {
	if !c.terms.valid() {
		h.ignored.Malformed++
		return
	}
	same := func(p *Peer) bool { return p.state != gone && p.isAt(from) && p.terms.nonce == c.terms.nonce }
	if slices.ContainsFunc(h.peers, same) {
		return
	}
	if i := slices.IndexFunc(h.pending, same); i >= 0 {
		if p := h.pending[i]; p.state == answering {
			p.verify()
		}
		return
	}
	if !h.hasRoom(from) {
		h.reply(from, header{id: c.terms.id}, disconnectNow(CodeFull))
		return
	}
	p := h.newPeer(from, answering)
	p.session, p.cookie, p.connectCode = rand.N[uint8](4), uint16(rand.Uint32()), c.code
	p.remote = header{id: c.terms.id, session: (c.terms.clientSession + 1) & 3}
	p.terms, p.controlNumber = c.terms, handshakeNumber
	p.settle(c.terms)
	h.addPending(p)
	p.verify()
}

func (t *terms) valid() bool { return t.id < noID && t.channels >= 1 && t.channels <= maxChannels }

// settle takes the lesser of each limit.
func (p *Peer) settle(theirs terms) {
	p.terms.mtu = min(max(theirs.mtu, minMTU), transport.MaxPacket)
	p.terms.window = min(max(theirs.window, minWindow), maxWindow)
	p.terms.channels = min(theirs.channels, uint32(p.host.config.Channels))
	p.terms.incoming = theirs.incoming
}

// verify puts a random cookie in place of the time. The acknowledgement echoes it, and so proves the client's address.
func (p *Peer) verify() {
	t, head := p.terms, p.remote
	t.id, t.clientSession, t.serverSession, t.incoming, t.outgoing = p.id, p.remote.session, p.session, 0, 0
	head.time = p.cookie
	p.host.reply(p.addr, head,
		command{verb: verbVerify, flags: wantsAck, channel: control, number: handshakeNumber, terms: t})
}

// confirm completes a server's handshake if the commands allow. If not, the client believes itself connected and its
// acknowledgement was lost, so it is asked for another.
func (p *Peer) confirm(commands []command) bool {
	h := p.host
	switch {
	case !slices.ContainsFunc(commands, p.provesAddress):
		p.verify()
		return false
	case !h.hasRoom(p.addr):
		h.reply(p.addr, p.remote, disconnectNow(CodeFull))
		return false
	}
	h.pending = slices.DeleteFunc(h.pending, func(other *Peer) bool { return other == p })
	h.peers = append(h.peers, p)
	p.open()
	return true
}

func (p *Peer) provesAddress(c command) bool {
	return c.verb == verbAck && c.channel == control && c.number == handshakeNumber && c.time == p.cookie
}

// verified completes a client's handshake.
func (p *Peer) verified(t terms) bool {
	if !t.valid() || t.nonce != p.terms.nonce {
		return false
	}
	p.session, p.remote = t.clientSession&3, header{id: t.id, session: t.serverSession}
	p.settle(t)
	p.out.acknowledge(control, handshakeNumber)
	p.open()
	return true
}

func (p *Peer) open() {
	p.state = connected
	p.channels = make([]channel, p.terms.channels)
	if p.host.config.Unthrottled {
		p.sendControl(command{verb: verbThrottle, terms: terms{interval: throttleInterval, speedsUp: throttleStep}})
	}
	p.host.handle(Event{Kind: Connected, Peer: p, Code: p.connectCode})
}

func (h *Host) addPending(p *Peer) {
	if len(h.pending) == maxPending {
		h.forget(h.pending[0])
		h.pending = slices.Delete(h.pending, 0, 1)
	}
	h.pending = append(h.pending, p)
}

func (h *Host) hasRoom(addr transport.Addr) bool {
	all, neighbours, home := 0, 0, subnet.Of(addr.Remote.Addr())
	for _, p := range h.peers {
		if p.isOver() {
			continue
		}
		all++
		if subnet.Of(p.addr.Remote.Addr()) == home {
			neighbours++
		}
	}
	return all < h.config.MaxPeers && neighbours < h.config.MaxPerAddress
}
