package enet

import (
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/transport"
)

// maxReplies bounds the datagrams that wait to go to addresses without a connection.
const maxReplies = 1024

// A Host is one end of any number of connections. It is handed packets and the time, and is asked what to send. One
// goroutine uses a host and its peers at a time.
type Host struct {
	config  Config
	handle  func(Event)
	accepts bool
	closed  bool

	byID    map[uint16]*Peer
	peers   []*Peer // those that the program knows of
	pending []*Peer // those in mid-handshake, and those that have just left; oldest first
	replies []reply
	ignored Ignored

	epoch, now time.Time
	commands   []command
	datagram   datagram
}

// Ignored counts the datagrams that a host could not use, by cause.
type Ignored struct {
	// Compressed is those from a client that has compression on, and so cannot connect.
	Compressed int64
	// Malformed is those that are not ENet, or that carry its optional checksum.
	Malformed int64
	// Stray is those that belong to no connection.
	Stray int64
	// Excess is those past Config.PacketRate.
	Excess int64
}

// A reply is a datagram of one command, sent once.
type reply struct {
	to      transport.Addr
	header  header
	command command
}

// NewHost returns a host that accepts connections and can make them. It calls handle from within Receive, Flush and
// Close; handle may call any method but those.
func NewHost(config Config, handle func(Event)) (*Host, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	if handle == nil {
		handle = func(Event) {}
	}
	return &Host{config: config, handle: handle, accepts: true, byID: map[uint16]*Peer{}}, nil
}

// Ignored returns the counts so far.
func (h *Host) Ignored() Ignored { return h.ignored }

// Receive takes a datagram that arrived at packet.At. One that is malformed in any part has no effect.
func (h *Host) Receive(packet transport.Packet) {
	h.advance(packet.At)
	head, body, ok := parseHeader(packet.Data)
	if head.compressed {
		h.ignored.Compressed++
		return
	}
	if ok {
		h.commands, ok = parseCommands(h.commands[:0], body)
	}
	switch p := h.byID[head.id]; {
	case !ok:
		h.ignored.Malformed++
	case head.id == noID && h.accepts && len(h.commands) == 1 && h.commands[0].verb == verbConnect:
		h.answer(packet.Addr, &h.commands[0])
	case p == nil || !p.isAt(packet.Addr) || p.state != dialling && head.session != p.session:
		h.ignored.Stray++
	case !p.arrivals.AllowN(h.now, 1):
		h.ignored.Excess++
	default:
		p.receive(head, h.commands)
	}
}

// Flush passes send what is due: acknowledgements, new messages, repeats and pings. It also ends the connections that
// have timed out, so call it at least every few tens of milliseconds.
func (h *Host) Flush(now time.Time, send func(transport.Packet)) {
	h.advance(now)
	for _, p := range h.peers {
		p.runTimers()
	}
	for _, p := range h.pending {
		if h.now.Sub(p.since) > h.config.Timeout {
			h.forget(p)
		}
	}
	h.peers = slices.DeleteFunc(h.peers, (*Peer).isOver)
	h.pending = slices.DeleteFunc(h.pending, func(p *Peer) bool { return p.state == gone })
	h.datagram.send, h.datagram.at = send, h.now
	for _, p := range h.peers {
		p.flush(&h.datagram)
	}
	for i := range h.replies {
		r := &h.replies[i]
		h.datagram.begin(r.to, r.header, minMTU)
		h.datagram.add(&r.command)
		h.datagram.finish()
	}
	h.replies = h.replies[:0]
}

// Close ends every connection at once, and accepts no more. The next Flush tells each peer, without waiting for an
// answer; messages that are still queued are lost. [Peer.Disconnect] is the gentle way.
func (h *Host) Close() {
	h.accepts, h.closed = false, true
	for _, p := range h.pending {
		h.forget(p)
	}
	for _, p := range h.peers {
		if !p.isOver() {
			p.abort(p.code, nil)
		}
	}
}

// advance keeps time from running backward, as it would when packets that arrived before a Flush are read after it.
func (h *Host) advance(now time.Time) {
	if h.epoch.IsZero() {
		h.epoch = now
	}
	if now.After(h.now) {
		h.now = now
	}
}

// clock is the time as the wire has it.
func (h *Host) clock() uint16 { return uint16(h.now.Sub(h.epoch).Milliseconds()) }

func (h *Host) reply(to transport.Addr, head header, c command) {
	if len(h.replies) < maxReplies+h.config.MaxPeers {
		h.replies = append(h.replies, reply{to, head, c})
	}
}

// newPeer picks the id at random, which makes a connection harder to forge packets for without seeing it.
func (h *Host) newPeer(addr transport.Addr, s state) *Peer {
	p := &Peer{host: h, addr: addr, state: s, id: rand.N[uint16](noID), since: h.now, heard: h.now}
	packets := h.config.PacketRate
	p.arrivals = rate.NewLimiter(rate.Limit(packets), packets)
	p.reservations = rate.NewLimiter(rate.Limit(packets), max(packets, datagramsIn(h.config.MaxMessage)))
	for h.byID[p.id] != nil {
		p.id = rand.N[uint16](noID)
	}
	h.byID[p.id] = p
	return p
}

func (h *Host) forget(p *Peer) {
	if p.state != gone {
		p.state = gone
		delete(h.byID, p.id)
	}
}
