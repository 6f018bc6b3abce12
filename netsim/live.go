package netsim

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

const (
	maxPeers = 4096
	peerIdle = 30 * time.Second
	forever  = time.Duration(math.MaxInt64)
)

// Client puts conditions around a client's link: what it sends goes Up, and what it receives has come Down.
//
// A delayed packet moves on at the first Receive or Flush after it is due, so call them often. Close sends at once
// what is still on its way out, so that a close frame arrives. The limits are those of a [Path].
func Client(l transport.Link, c Conditions, seed uint64, now func() time.Time) *Link {
	return newLink(l, c, seed, now, func(p *Path) (in, out *Pipe) { return p.Down, p.Up })
}

// Server is like [Client] for a server's link, with a [Path] for each peer. The paths share one limit on packets. A
// peer is forgotten after 30 idle seconds; while there are 4,096 peers, the packets of any more are dropped.
func Server(l transport.Link, c Conditions, seed uint64, now func() time.Time) *Link {
	return newLink(l, c, seed, now, func(p *Path) (in, out *Pipe) { return p.Up, p.Down })
}

// A Link is a live link under simulated conditions. While they are perfect, packets pass straight through it.
type Link struct {
	link    transport.Link
	network *network
	now     func() time.Time
	orient  func(*Path) (in, out *Pipe)

	ended  error
	byAddr map[transport.Addr]*peer
	own    int     // how many have conditions of their own
	peers  []*peer // in order of appearance, since a map's order would differ between runs

	// Method values are bound once, since one that is passed through an interface is allocated each time.
	admit, forward func(transport.Packet)
	deliver        func(transport.Packet) // during Receive
}

type peer struct {
	addr    transport.Addr
	in, out *Pipe
	active  time.Time
	own     bool
}

func newLink(link transport.Link, c Conditions, seed uint64, now func() time.Time,
	orient func(*Path) (in, out *Pipe),
) *Link {
	l := &Link{link: link, network: newNetwork(c, seed), now: now, orient: orient, byAddr: map[transport.Addr]*peer{}}
	l.admit, l.forward = l.delayIncoming, link.Send
	return l
}

// Set changes every peer's conditions from now on, as [Path.Set] does. Packets that are on their way keep their delay.
func (l *Link) Set(c Conditions) {
	l.network.conditions = c
	for _, p := range l.peers {
		l.set(p, c)
	}
}

// SetPeer is Set for one peer, who keeps the conditions, even while idle, until they are given the link's again.
func (l *Link) SetPeer(addr transport.Addr, c Conditions) {
	if p := l.peer(addr, l.now()); p != nil {
		l.set(p, c)
	}
}

func (l *Link) set(p *peer, c Conditions) {
	p.in.path.now = later(p.in.path.now, l.now())
	p.in.path.Set(c)
	if p.own {
		l.own--
	}
	p.own = c != l.network.conditions
	if p.own {
		l.own++
	}
}

// transparent reports whether there is nothing to simulate, and nothing left from when there was.
func (l *Link) transparent() bool {
	return l.network.conditions == Conditions{} && l.own == 0 && l.network.buffers.lent == 0 && l.ended == nil
}

// spares reports whether a peer's packets pass straight through, though another's may not.
func (l *Link) spares(addr transport.Addr) bool {
	return l.network.conditions == Conditions{} && l.byAddr[peerKey(addr)] == nil
}

func peerKey(addr transport.Addr) transport.Addr {
	return transport.Addr{Remote: addr.Remote, Via: addr.Via}
}

// peer returns nil if the address is new and the table is full.
func (l *Link) peer(addr transport.Addr, now time.Time) *peer {
	addr = peerKey(addr)
	p := l.byAddr[addr]
	if p == nil {
		if len(l.peers) == maxPeers {
			return nil
		}
		p = &peer{addr: addr}
		p.in, p.out = l.orient(l.network.newPath())
		l.byAddr[addr], l.peers = p, append(l.peers, p)
	}
	p.active = now
	return p
}

func (l *Link) forgetIdle(now time.Time) {
	l.peers = slices.DeleteFunc(l.peers, func(p *peer) bool {
		if p.own || !p.in.empty() || !p.out.empty() || now.Sub(p.active) < peerIdle {
			return false
		}
		delete(l.byAddr, p.addr)
		return true
	})
}

func (l *Link) delayIncoming(packet transport.Packet) {
	if l.spares(packet.Addr) {
		l.deliver(packet)
		return
	}
	if packet.At.IsZero() {
		packet.At = l.now()
	}
	if p := l.peer(packet.Addr, packet.At); p != nil {
		p.in.Send(packet)
	}
}

// Receive hands deliver the packets that have served their delay.
func (l *Link) Receive(deliver func(transport.Packet)) error {
	if l.transparent() {
		return l.link.Receive(deliver)
	}
	l.deliver = deliver
	if l.ended == nil {
		l.ended = l.link.Receive(l.admit)
	}
	now := l.now()
	for _, p := range l.peers {
		p.in.Receive(now, deliver)
	}
	l.forgetIdle(now)
	if l.ended == nil && l.forwardDue(now) {
		l.ended = l.link.Flush()
	}
	return l.err()
}

// Send starts a packet on its way.
func (l *Link) Send(packet transport.Packet) {
	if l.transparent() || l.ended == nil && l.spares(packet.Addr) {
		l.link.Send(packet)
		return
	}
	packet.At = l.now()
	if p := l.peer(packet.Addr, packet.At); p != nil {
		p.out.Send(packet)
	}
}

// forwardDue hands the real link the outgoing packets that have served their delay, and reports whether there were any.
func (l *Link) forwardDue(now time.Time) bool {
	held := l.network.buffers.lent
	for _, p := range l.peers {
		p.out.Receive(now, l.forward)
	}
	return l.network.buffers.lent < held
}

// Flush puts the packets that have served their delay on the real link.
func (l *Link) Flush() error {
	if l.transparent() {
		return l.link.Flush()
	}
	if l.ended == nil {
		l.forwardDue(l.now())
		l.ended = l.link.Flush()
	}
	return l.err()
}

// err holds back the end of the link until its last packets, which may say why it ended, have been delivered.
func (l *Link) err() error {
	if l.ended != nil && slices.ContainsFunc(l.peers, func(p *peer) bool { return !p.in.empty() }) {
		return nil
	}
	return l.ended
}

// Close sends what is still on its way out, and closes the real link.
func (l *Link) Close() error {
	var err error
	if l.ended == nil && l.forwardDue(l.now().Add(forever)) {
		err = l.link.Flush()
	}
	return errors.Join(err, l.link.Close())
}
