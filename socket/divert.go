package socket

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxDiverted = 2048 // packets waiting to be read
	maxRoutes   = 8192 // peers whose dialled address is remembered
)

// foreign reports whether a packet is STUN, DTLS or TURN channel data, by the first bytes that RFC 7983 gives them.
func foreign(data []byte) bool {
	if len(data) == 0 {
		return false
	}
	return data[0] <= 3 || 20 <= data[0] && data[0] <= 79
}

// Divert lets WebRTC share the port. From the first call on, Receive passes STUN, DTLS and TURN packets to the
// returned connection, which any goroutine may use and which writes through the same port at once. It queues up to
// 2,048 packets and drops the rest. Closing it leaves the socket open.
func (s *Socket) Divert() net.PacketConn {
	s.diverted.CompareAndSwap(nil, &diversion{
		port:    s.port,
		local:   net.UDPAddrFromAddrPort(s.local),
		queue:   make(chan transport.Packet, maxDiverted),
		closed:  make(chan struct{}),
		routes:  make(map[netip.AddrPort]netip.Addr),
		changed: make(chan struct{}),
	})
	return s.diverted.Load()
}

type diversion struct {
	port   *port
	local  net.Addr
	queue  chan transport.Packet
	closed chan struct{}
	once   sync.Once

	mu       sync.Mutex
	routes   map[netip.AddrPort]netip.Addr // the address that each peer dialled, which net.Addr cannot carry
	deadline time.Time
	changed  chan struct{} // closed and replaced with each new deadline
}

func (d *diversion) put(p transport.Packet) {
	if p.Addr.Local.IsValid() {
		d.mu.Lock()
		if len(d.routes) == maxRoutes {
			clear(d.routes) // live peers are back with their next packet
		}
		d.routes[p.Addr.Remote] = p.Addr.Local
		d.mu.Unlock()
	}
	p.Data = bytes.Clone(p.Data)
	async.Offer(d.queue, p)
}

func (d *diversion) ReadFrom(buf []byte) (int, net.Addr, error) {
	for {
		d.mu.Lock()
		deadline, changed := d.deadline, d.changed
		d.mu.Unlock()
		select {
		case p := <-d.queue:
			return copy(buf, p.Data), net.UDPAddrFromAddrPort(p.Addr.Remote), nil
		case <-d.closed:
			return 0, nil, net.ErrClosed
		case <-expiry(deadline):
			return 0, nil, os.ErrDeadlineExceeded
		case <-changed:
		}
	}
}

func (d *diversion) WriteTo(data []byte, to net.Addr) (int, error) {
	select {
	case <-d.closed:
		return 0, net.ErrClosed
	default:
	}
	udp, ok := to.(*net.UDPAddr)
	if !ok {
		return 0, fmt.Errorf("write to %v: not a UDP address", to)
	}
	addr := transport.Addr{Remote: unmap(udp.AddrPort())}
	d.mu.Lock()
	addr.Local = d.routes[addr.Remote]
	d.mu.Unlock()
	d.port.write(transport.Packet{Addr: addr, Data: data})
	return len(data), nil
}

func (d *diversion) Close() error {
	d.once.Do(func() { close(d.closed) })
	return nil
}

func (d *diversion) LocalAddr() net.Addr { return d.local }

func (d *diversion) SetDeadline(t time.Time) error { return d.SetReadDeadline(t) }

func (d *diversion) SetReadDeadline(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	close(d.changed)
	d.deadline, d.changed = t, make(chan struct{})
	return nil
}

// SetWriteDeadline has nothing to limit: a write drops rather than waits.
func (d *diversion) SetWriteDeadline(time.Time) error { return nil }

// expiry yields at the deadline, or never if that is zero.
func expiry(deadline time.Time) <-chan time.Time {
	if deadline.IsZero() {
		return nil
	}
	return time.After(time.Until(deadline))
}
