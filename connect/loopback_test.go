package connect

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

func listen(t testing.TB, address string) *Listener {
	l, err := Listen(address)
	must(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func join(t testing.TB, l *Listener, address string) (client, server *Conn) {
	client, err := Dial(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { client.Close() })
	server, err = l.Accept(t.Context())
	must(t, err)
	return client, server
}

func openUDP(t *testing.T) *net.UDPConn {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func addrOf(conn *net.UDPConn) netip.AddrPort {
	return netip.MustParseAddrPort(conn.LocalAddr().String())
}

// nat passes one client's packets to a server, from a port that can change.
type nat struct {
	t      *testing.T
	inside *net.UDPConn
	server netip.AddrPort

	mu       sync.Mutex
	outside  *net.UDPConn
	client   netip.AddrPort
	recorded [][]byte
}

func (n *nat) relay(from *net.UDPConn, forward func(packet []byte, sender netip.AddrPort)) {
	for buf := make([]byte, transport.MaxPacket); ; {
		size, sender, err := from.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		n.mu.Lock()
		forward(buf[:size], sender)
		n.mu.Unlock()
	}
}

func (n *nat) outward(packet []byte, client netip.AddrPort) {
	n.client, n.recorded = client, append(n.recorded, bytes.Clone(packet))
	_, _ = n.outside.WriteToUDPAddrPort(packet, n.server)
}

// rebind moves to a new port. What still comes to the old one is lost.
func (n *nat) rebind() netip.AddrPort {
	n.mu.Lock()
	defer n.mu.Unlock()
	outside := openUDP(n.t)
	n.outside = outside
	go n.relay(outside, func(packet []byte, _ netip.AddrPort) {
		if n.outside == outside {
			_, _ = n.inside.WriteToUDPAddrPort(packet, n.client)
		}
	})
	return addrOf(outside)
}

func TestConversationSurvivesANewSourcePortAndIgnoresAReplayFromAThird(t *testing.T) {
	l := listen(t, "127.0.0.1:0")
	n := &nat{t: t, inside: openUDP(t), server: l.LocalAddr()}
	n.rebind()
	go n.relay(n.inside, n.outward)
	client, server := join(t, l, addrOf(n.inside).String())
	defer l.Close() // while the NAT still works
	talk := func(text string, from netip.AddrPort) {
		t.Helper()
		pass(t, client, server, text)
		pass(t, server, client, text)
		if got := server.Peer().Addr; got != from {
			t.Fatalf("%s: the client is at %v, want %v", text, got, from)
		}
	}
	pass(t, client, server, "before")
	talk("moved", n.rebind())
	current := n.rebind()
	talk("moved again", current)

	n.mu.Lock()
	third := openUDP(t)
	for _, packet := range n.recorded {
		_, err := third.WriteToUDPAddrPort(packet, l.LocalAddr())
		wantError(t, err, nil)
	}
	n.mu.Unlock()
	talk("after the replay", current)
}

func TestIPv4ClientHasOneAddressOnADualStackPort(t *testing.T) {
	l := listen(t, ":0")
	for _, host := range []string{"127.0.0.1", "[::ffff:127.0.0.1]"} {
		client, server := join(t, l, fmt.Sprint(host, ":", l.LocalAddr().Port()))
		pass(t, client, server, "ping")
		pass(t, server, client, "pong")
		for _, c := range []*Conn{client, server} {
			if got := c.Peer().Addr.Addr().String(); got != "127.0.0.1" {
				t.Errorf("through %s, the peer is %s", host, got)
			}
		}
	}
}

func TestWildcardListenerTalksFromTheAddressThatWasDialled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux answers from 127.0.0.2 without set-up")
	}
	l := listen(t, ":0")
	dialled := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), l.LocalAddr().Port())
	n := &nat{t: t, inside: openUDP(t), outside: openUDP(t), server: dialled}
	go n.relay(n.inside, n.outward)
	go n.relay(n.outside, func(packet []byte, sender netip.AddrPort) {
		if sender == dialled { // as a router would, drop the rest
			_, _ = n.inside.WriteToUDPAddrPort(packet, n.client)
		}
	})
	client, server := join(t, l, addrOf(n.inside).String())
	pass(t, client, server, "ping")
	pass(t, server, client, "pong")
	must(t, l.Close())
}

func TestCloseReleasesThePort(t *testing.T) {
	l := listen(t, "127.0.0.1:0")
	client, _ := join(t, l, fmt.Sprint("localhost:", l.LocalAddr().Port()))
	must(t, l.Close())
	wantClosed(t, client, "")
	listen(t, l.LocalAddr().String())
}

// BenchmarkExchange sends a message over loopback, and waits for a short answer.
func BenchmarkExchange(b *testing.B) {
	for _, size := range []int{32, 1 << 20} {
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			l := listen(b, "127.0.0.1:0")
			client, server := join(b, l, l.LocalAddr().String())
			ctx, msg := b.Context(), make([]byte, size)
			go func() {
				for _, err := server.Receive(ctx); err == nil; _, err = server.Receive(ctx) {
					_ = server.Send(ctx, reliable, nil)
				}
			}()
			b.SetBytes(int64(size))
			for b.Loop() {
				must(b, client.Send(ctx, reliable, msg))
				_, err := client.Receive(ctx)
				must(b, err)
			}
		})
	}
}
