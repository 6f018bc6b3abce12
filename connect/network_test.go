package connect

import (
	"errors"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// network joins a listener and its clients in memory, for tests in virtual time. A synctest bubble fails if a
// goroutine outlives it, so each such test also checks that Close leaves none.
type network struct {
	t          *testing.T
	conditions netsim.Conditions

	mu          sync.Mutex
	ports       []*port // the listener's comes first
	unreachable bool    // every send fails, which a socket counts as loss
	broken      error   // what every Receive returns
	turns       int
}

const seed = 1

func newNetwork(t *testing.T, conditions string, config ListenConfig) (*network, *Listener) {
	t.Log("seed", seed)
	c, err := netsim.Parse(conditions)
	must(t, err)
	n := &network{t: t, conditions: c}
	p := n.newPort()
	l, err := config.listenOn(p, p.addr.Remote)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return n, l
}

func (n *network) set(change func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change()
}

func (n *network) newPort() *port {
	n.mu.Lock()
	defer n.mu.Unlock()
	number := uint16(len(n.ports))
	p := &port{
		network: n,
		addr:    transport.Addr{Remote: netip.AddrPortFrom(netip.IPv6Loopback(), number)},
		in:      netsim.NewPath(n.conditions, seed+uint64(number)).Down,
		alarm:   make(chan struct{}, 1),
	}
	n.ports = append(n.ports, p)
	return p
}

func (n *network) dial(d Dialer) (*Conn, error) {
	c, err := d.dialOn(n.t.Context(), n.newPort(), n.ports[0].addr)
	if err == nil {
		n.t.Cleanup(func() { c.Close() })
	}
	return c, err
}

// pair returns the two ends of a new connection.
func pair(t *testing.T, conditions string) (n *network, client, server *Conn) {
	n, l := newNetwork(t, conditions, ListenConfig{})
	client, err := n.dial(Dialer{})
	must(t, err)
	server, err = l.Accept(t.Context())
	must(t, err)
	return n, client, server
}

type port struct {
	*network
	addr  transport.Addr
	in    *netsim.Pipe
	alarm chan struct{}
}

func (p *port) Receive(deliver func(transport.Packet)) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.turns++
	p.in.Receive(time.Now(), deliver)
	return p.broken
}

func (p *port) Send(packet transport.Packet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if to := p.ports[packet.Addr.Remote.Port()]; !p.unreachable {
		packet.Addr = p.addr
		to.in.Send(packet)
		to.Wake()
	}
}

func (p *port) Wait(deadline time.Time) error {
	p.set(func() {
		if next, ok := p.in.Next(); ok && next.Before(deadline) {
			deadline = next
		}
	})
	select {
	case <-p.alarm:
	case <-time.After(time.Until(deadline)):
	}
	return nil
}

func (p *port) Wake() {
	select {
	case p.alarm <- struct{}{}:
	default:
	}
}

func (p *port) Flush() error { return nil }
func (p *port) Close() error { return nil }

var reliable = transport.Reliable(0)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func expect(t *testing.T, c *Conn, want string) {
	t.Helper()
	if m, err := c.Receive(t.Context()); err != nil || string(m.Data) != want {
		t.Fatalf("received %.40q, %v; want %q", m.Data, err, want)
	}
}

func pass(t *testing.T, from, to *Conn, text string) {
	t.Helper()
	must(t, from.Send(t.Context(), reliable, []byte(text)))
	expect(t, to, text)
}
