package transport_test

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// onlyReaches drops the server's packets to any address but the peer's present one, and counts their bytes.
func onlyReaches(p *peer, strayed map[transport.Addr]int) func(*transport.Packet, bool) bool {
	return func(packet *transport.Packet, up bool) bool {
		if !up && packet.Addr != p.addr {
			strayed[packet.Addr] += len(packet.Data)
			return false
		}
		return true
	}
}

func TestConnectionFollowsAClientToANewAddress(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms,jitter=10ms,loss=5%")
	n.tap = onlyReaches(p, map[transport.Addr]int{})
	for _, to := range []string{"10.0.0.0:4000", "[2001:db8::1]:4000", "10.0.0.0:7777"} {
		p.addr.Remote = netip.MustParseAddrPort(to)
		n.send(p.remote, transport.Reliable(0), []byte(to))
		n.await("the move", 400*time.Millisecond, func() bool {
			n.send(p.Conn(), transport.Unreliable(0), nil)
			return p.remote.Addr() == p.addr
		})
		n.expect(p.Conn(), []byte(to), time.Second)
	}
}

func TestIdleClientIsFollowedToo(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.tap = onlyReaches(p, map[transport.Addr]int{})
	p.addr.Remote = netip.MustParseAddrPort("10.0.0.0:4000")
	n.send(p.remote, transport.Reliable(0), []byte("still there?"))
	n.expect(p.Conn(), []byte("still there?"), 2*time.Second)
}

func TestPacketFromAThirdAddressMovesNothing(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	third := p.addr
	third.Remote = netip.MustParseAddrPort("10.9.9.9:9")
	strayed, copied := map[transport.Addr]int{}, 0
	var recorded [][]byte
	n.tap = func(packet *transport.Packet, up bool) bool {
		if up {
			// The copy wins the race with the original, which is the most that an onlooker can do.
			n.server.Receive(transport.Packet{Addr: third, Data: bytes.Clone(packet.Data), At: n.now})
			recorded, copied = append(recorded, bytes.Clone(packet.Data)), copied+1
		} else if packet.Addr == third && len(packet.Data) > 27 {
			t.Fatalf("an unproved address was sent %d bytes, and the smallest request has 27", len(packet.Data))
		}
		return onlyReaches(p, strayed)(packet, up)
	}
	for range 120 {
		exchange(n, transport.Unreliable(0))
		n.step()
	}
	if p.remote.Addr() != p.addr || drain(p.Conn()) == 0 || strayed[third] == 0 || strayed[third] > 27*copied {
		t.Fatalf("the connection is at %v; %d copies drew %d bytes", p.remote.Addr(), copied, strayed[third])
	}

	n.tap = onlyReaches(p, strayed)
	n.run(time.Second)
	clear(strayed)
	for _, data := range recorded {
		n.server.Receive(transport.Packet{Addr: third, Data: data, At: n.now})
	}
	n.run(time.Second)
	if p.remote.Addr() != p.addr || strayed[third] != 0 {
		t.Fatalf("recorded packets moved the connection to %v, or drew %d bytes", p.remote.Addr(), strayed[third])
	}
}

func TestClientIsFollowedAfterAnOutageThatStalledTheServer(t *testing.T) {
	n, p := connected(t, 1, "rtt=50ms")
	p.set("loss=100%")
	for range 300 {
		for range 60 {
			n.send(p.remote, transport.Unreliable(0), make([]byte, 1100))
		}
		n.step()
	}
	p.set("rtt=50ms")
	p.addr.Remote, n.tap = netip.MustParseAddrPort("10.0.0.0:4000"), onlyReaches(p, map[transport.Addr]int{})
	n.await("the move", 3*time.Second, func() bool { return p.remote.Addr() == p.addr })
}
