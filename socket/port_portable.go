//go:build !linux || portable

package socket

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/internal/net/inbox"
	"github.com/riposte-net/riposte/transport"
)

// udpConn is what a port needs of *net.UDPConn.
type udpConn interface {
	ReadMsgUDPAddrPort(b, oob []byte) (n, oobn, flags int, addr netip.AddrPort, err error)
	WriteMsgUDPAddrPort(b, oob []byte, addr netip.AddrPort) (n, oobn int, err error)
	Close() error
}

// A port reads on a goroutine of its own, which stamps the packets as they come, and writes each packet at once.
type port struct {
	conn    udpConn
	arrived *inbox.Inbox
	alarm   chan struct{}
	done    chan struct{} // closed when the reader ends
}

func newPort(conn *net.UDPConn, learnLocal bool) (*port, error) {
	if learnLocal {
		// Only one of these suits the socket's family, and Windows has neither: there the system picks the source.
		if ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true) != nil {
			_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
		}
	}
	return startPort(conn), nil
}

func startPort(conn udpConn) *port {
	p := &port{conn: conn, arrived: inbox.New(maxDrain), alarm: make(chan struct{}, 1), done: make(chan struct{})}
	go p.read()
	return p
}

// read ends only with the socket. Windows fails a read for an earlier send's ICMP reply (errors 10054 and 10052) and
// for an oversized packet, and none of those concerns the other peers.
func (p *port) read() {
	defer close(p.done)
	const maxFailures = 1000 // failures in a row before the reader stops spinning
	data, control := make([]byte, maxDatagram+1), make([]byte, 128)
	for failures := 0; ; {
		n, controlLen, _, from, err := p.conn.ReadMsgUDPAddrPort(data, control)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			failures++
			if failures > maxFailures {
				time.Sleep(time.Millisecond)
			}
		case n <= maxDatagram:
			failures = 0
			addr := transport.Addr{Remote: unmap(from), Local: destination(control[:controlLen])}
			p.arrived.Put(transport.Packet{Addr: addr, Data: data[:n], At: time.Now()})
		}
	}
}

// destination returns the address that a packet's control messages say it was sent to.
func destination(control []byte) netip.Addr {
	if len(control) == 0 {
		return netip.Addr{}
	}
	var ip net.IP
	if m := new(ipv6.ControlMessage); m.Parse(control) == nil && m.Dst != nil {
		ip = m.Dst
	} else if m := new(ipv4.ControlMessage); m.Parse(control) == nil {
		ip = m.Dst
	}
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

func (p *port) receive(deliver func(transport.Packet)) error {
	p.arrived.Drain(deliver)
	return nil
}

// A queue keeps nothing, since there is no call that sends several packets.
type queue struct{ port *port }

func newQueue(p *port) queue { return queue{p} }

func (q *queue) send(packet transport.Packet) { q.port.write(packet) }

func (q *queue) flush() {}

// write sends one packet, from any goroutine.
func (p *port) write(packet transport.Packet) {
	var source []byte
	switch from := packet.Addr.Local; {
	case from.Is4():
		source = (&ipv4.ControlMessage{Src: from.AsSlice()}).Marshal()
	case from.Is6():
		source = (&ipv6.ControlMessage{Src: from.AsSlice()}).Marshal()
	}
	if _, _, err := p.conn.WriteMsgUDPAddrPort(packet.Data, source, packet.Addr.Remote); err != nil && source != nil {
		// Not every system takes an IPv4 source on an IPv6 socket.
		_, _, _ = p.conn.WriteMsgUDPAddrPort(packet.Data, nil, packet.Addr.Remote)
	}
}

func (p *port) wait(deadline time.Time) error {
	select {
	case <-p.arrived.Ready():
	case <-p.alarm:
	case <-expiry(deadline):
	}
	return nil
}

func (p *port) wake() {
	async.Notify(p.alarm)
}

func (p *port) close() error {
	err := p.conn.Close()
	<-p.done
	return err
}

// canonical returns an address as this port reports it.
func canonical(a netip.AddrPort) netip.AddrPort { return a }
