//go:build linux

package fleet

import (
	"context"
	"crypto/rand"
	"net"
	"net/netip"
	"sync"

	"github.com/coder/websocket"

	"github.com/riposte-net/riposte/transport"
)

// A Tunnel makes native clients look like pages: each that sends to it gets a WebSocket session of its own.
type Tunnel struct {
	udp     *net.UDPConn
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Tunnel opens one to the server.
func (s *Server) Tunnel(ctx context.Context) (*Tunnel, error) {
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	t := &Tunnel{udp: udp}
	ctx, t.stop = context.WithCancel(ctx)
	t.running.Go(func() { t.carryUp(ctx, "ws://"+s.Address+"/socket?session=") })
	return t, nil
}

// Address is the HOST:PORT to join.
func (t *Tunnel) Address() string { return t.udp.LocalAddr().String() }

// Close cuts the sessions with no close frame, as a browser that is killed does.
func (t *Tunnel) Close() {
	_ = t.udp.Close()
	t.stop()
	t.running.Wait()
}

// carryUp loses a packet that it cannot carry. A client for which that goes on fails, and says so.
func (t *Tunnel) carryUp(ctx context.Context, url string) {
	sessions, packet := map[netip.AddrPort]*websocket.Conn{}, make([]byte, transport.MaxPacket)
	for {
		n, from, err := t.udp.ReadFromUDPAddrPort(packet)
		if err != nil {
			return
		}
		if sessions[from] == nil {
			conn, _, err := websocket.Dial(ctx, url+rand.Text(), nil) //nolint:bodyclose // Dial does
			if err != nil {
				continue
			}
			sessions[from] = conn
			t.running.Go(func() { t.carryDown(ctx, conn, from) })
		}
		_ = sessions[from].Write(ctx, websocket.MessageBinary, packet[:n])
	}
}

func (t *Tunnel) carryDown(ctx context.Context, conn *websocket.Conn, to netip.AddrPort) {
	defer func() { _ = conn.CloseNow() }()
	for {
		_, packet, err := conn.Read(ctx)
		if err != nil {
			return
		}
		_, _ = t.udp.WriteToUDPAddrPort(packet, to)
	}
}
