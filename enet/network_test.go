package enet

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

const (
	step  = 10 * time.Millisecond
	rough = "rtt=100ms,jitter=30ms,loss=10%,dup=5%,reorder=5%"
)

func address(n int) transport.Addr {
	return transport.Addr{Remote: netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, byte(n)}), uint16(1000+n))}
}

// A record is what a handler has been told.
type record struct {
	peer             *Peer
	joins, got, ends []Event
}

func (r *record) handle(e Event) {
	e.Data = bytes.Clone(e.Data)
	switch e.Kind {
	case Connected:
		r.peer, r.joins = e.Peer, append(r.joins, e)
	case Received:
		r.got = append(r.got, e)
	case Disconnected:
		r.ends = append(r.ends, e)
	}
}

type end struct {
	*Host
	record
}

// A pair is a client and a server on a simulated path, in virtual time.
type pair struct {
	testing.TB
	client, server end
	path           *netsim.Path
	now            time.Time
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newPair(t testing.TB, net string, seed uint64, config Config) *pair {
	p := &pair{TB: t, path: netsim.NewPath(must(netsim.Parse(net)), seed), now: time.Unix(1e9, 0)}
	p.client.Host = must(NewHost(Config{}, p.client.record.handle))
	p.server.Host = must(NewHost(config, p.server.record.handle))
	return p
}

func connect(t testing.TB, net string, seed uint64, config Config) *pair {
	t.Helper()
	p := newPair(t, net, seed, config)
	must(p.client.Connect(address(0), 42))
	p.until("the handshake", func() bool { return p.client.peer != nil && p.server.peer != nil })
	return p
}

func (p *pair) step() {
	p.now = p.now.Add(step)
	p.carry(p.client.Host, p.path.Up, p.server.Host, address(1))
	p.carry(p.server.Host, p.path.Down, p.client.Host, address(0))
}

func (p *pair) carry(from *Host, pipe *netsim.Pipe, to *Host, source transport.Addr) {
	from.Flush(p.now, func(packet transport.Packet) {
		if len(packet.Data) > transport.MaxPacket {
			p.Fatalf("a datagram of %d bytes", len(packet.Data))
		}
		packet.Addr = source
		pipe.Send(packet)
	})
	pipe.Receive(p.now, to.Receive)
}

func (p *pair) run(d time.Duration) {
	for range d / step {
		p.step()
	}
}

func (p *pair) until(what string, done func() bool) {
	p.Helper()
	for deadline := p.now.Add(2 * time.Minute); !done(); p.step() {
		if p.now.After(deadline) {
			p.Fatalf("still waiting for %s; the ends so far: %v, %v", what, p.client.ends, p.server.ends)
		}
	}
}

// inject hands the server a datagram as if from its client.
func (p *pair) inject(commands ...command) {
	p.server.Receive(transport.Packet{Addr: address(1), At: p.now, Data: encode(p.client.peer.remote, commands...)})
}

func encode(head header, commands ...command) []byte {
	b := head.append(nil)
	for _, c := range commands {
		b = c.append(b)
	}
	return b
}

func send(t testing.TB, to *Peer, channel uint8, delivery Delivery, data []byte) {
	t.Helper()
	if err := to.Send(channel, delivery, data); err != nil {
		t.Fatal(err)
	}
}

// message returns at least four bytes, which start with n and all depend on it.
func message(n, size int) []byte {
	b, random := be.AppendUint32(nil, uint32(n)), rand.NewPCG(uint64(n), 0)
	for len(b) < size {
		b = append(b, byte(random.Uint64()))
	}
	return b
}

// numbers returns those of the messages that came one way, and fails if any is damaged or repeated.
func (r *record) numbers(t testing.TB, channel uint8, delivery Delivery) (list []int) {
	t.Helper()
	seen := map[int]bool{}
	for _, e := range r.got {
		if e.Channel != channel || e.Delivery != delivery {
			continue
		}
		n := int(be.Uint32(e.Data))
		if seen[n] || !bytes.Equal(e.Data, message(n, len(e.Data))) {
			t.Fatalf("message %d on channel %d is damaged or repeated", n, channel)
		}
		seen[n], list = true, append(list, n)
	}
	return list
}
