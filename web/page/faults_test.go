//go:build e2e

package page_test

import (
	"net"
	"sync"
	"sync/atomic"
)

// A faultyListener hangs up on everyone while it is down.
type faultyListener struct {
	net.Listener
	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func (l *faultyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.conns = append(l.conns, conn)
		if l.down {
			_ = conn.Close()
		}
	}
	return conn, err
}

func (l *faultyListener) setDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = down
	if down {
		for _, conn := range l.conns {
			_ = conn.Close()
		}
	}
}

// A faultyPort loses every packet while it is down.
type faultyPort struct {
	net.PacketConn
	down atomic.Bool
}

func (p *faultyPort) ReadFrom(data []byte) (int, net.Addr, error) {
	for {
		if n, from, err := p.PacketConn.ReadFrom(data); err != nil || !p.down.Load() {
			return n, from, err
		}
	}
}

func (p *faultyPort) WriteTo(data []byte, to net.Addr) (int, error) {
	if p.down.Load() {
		return len(data), nil
	}
	return p.PacketConn.WriteTo(data, to)
}

func (m *match) setDown(down bool) {
	m.tcp.setDown(down)
	m.udp.down.Store(down)
}
