//go:build linux

package trial

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// A proxy carries one client's packets to a server on loopback, and back, over a simulated path.
type proxy struct {
	conn    *net.UDPConn
	path    *netsim.Path
	server  netip.AddrPort
	bytes   atomic.Int64 // offered by both ends
	running sync.WaitGroup
}

func startProxy(serverPort int, path *netsim.Path) (*proxy, error) {
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	if err != nil {
		return nil, err
	}
	p := &proxy{conn: conn, path: path, server: netip.AddrPortFrom(loopback, uint16(serverPort))}
	p.running.Go(p.run)
	return p, nil
}

func (p *proxy) port() int { return p.conn.LocalAddr().(*net.UDPAddr).Port }

func (p *proxy) stop() {
	p.conn.Close()
	p.running.Wait()
}

func (p *proxy) run() {
	var client netip.AddrPort
	forward := func(packet transport.Packet) { _, _ = p.conn.WriteToUDPAddrPort(packet.Data, packet.Addr.Remote) }
	buf := make([]byte, 1500)
	for p.conn.SetReadDeadline(p.nextArrival()) == nil { // until the socket is closed
		n, from, err := p.conn.ReadFromUDPAddrPort(buf)
		now := time.Now()
		if err == nil {
			pipe, to := p.path.Down, client
			if from != p.server {
				pipe, to, client = p.path.Up, p.server, from
			}
			p.bytes.Add(int64(n))
			pipe.Send(transport.Packet{Addr: transport.Addr{Remote: to}, Data: buf[:n], At: now})
		}
		p.path.Up.Receive(now, forward)
		p.path.Down.Receive(now, forward)
	}
}

// nextArrival returns the zero time if the path is empty.
func (p *proxy) nextArrival() (next time.Time) {
	for _, pipe := range []*netsim.Pipe{p.path.Up, p.path.Down} {
		if at, ok := pipe.Next(); ok && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next
}
