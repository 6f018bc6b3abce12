package transport_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

var input, snapshot = make([]byte, 32), make([]byte, 200)

// exchange queues one tick of a game's traffic, and returns the number of messages that were waiting.
func exchange(n *network, ch transport.Channel) (received int) {
	for _, p := range n.peers {
		received += drain(p.Conn()) + drain(p.remote)
		n.send(p.Conn(), ch, input)
		n.send(p.remote, ch, snapshot)
	}
	return received
}

func TestSteadyFlowCosts28BytesAPacket(t *testing.T) {
	n, p := connected(t, 1, "rtt=150ms,jitter=20ms,loss=5%")
	n.run(time.Second)
	up, down := p.Conn().Stats(), p.remote.Stats()
	const ticks = 1000
	for range ticks {
		exchange(n, transport.Unreliable(0))
		n.step()
	}
	overhead := func(before, after transport.Stats, payload []byte) int {
		return int(after.BytesSent-before.BytesSent) - ticks*len(payload)
	}
	// The slack is for a keepalive or two as the flow begins.
	if got := max(overhead(up, p.Conn().Stats(), input), overhead(down, p.remote.Stats(), snapshot)); got > 28*ticks+2 {
		t.Fatalf("%d bytes of overhead in %d ticks", got, ticks)
	}
}

func TestMessagesOfOneFlushShareAPacket(t *testing.T) {
	n, p := connected(t, 1, "")
	before := p.remote.Stats().PacketsSent
	for i := range transport.Channels {
		n.send(p.remote, transport.Unreliable(i), input)
		n.send(p.remote, transport.Reliable(i), input)
	}
	n.step()
	if packets, messages := p.remote.Stats().PacketsSent-before, drain(p.Conn()); packets != 1 || messages != 32 {
		t.Fatalf("%d messages in %d packets", messages, packets)
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	n, _ := connected(t, 1, "rtt=150ms,jitter=20ms,loss=5%")
	full := make([]byte, transport.MaxUnreliable)
	play := func() {
		for i := range 600 {
			exchange(n, transport.Unreliable(0))
			for range 15 {
				n.send(n.peers[0].remote, transport.Unreliable(1), full)
			}
			if i%6 == 0 {
				exchange(n, transport.Reliable(0))
			}
			n.step()
		}
	}
	for range 6 {
		play()
	}
	if allocations := testing.AllocsPerRun(1, play); allocations != 0 {
		t.Fatalf("%v allocations in 600 ticks", allocations)
	}
}

func crowd(t testing.TB, size int) *network {
	n := newNetwork(t, 1, transport.ServerConfig{})
	for range size {
		n.dial("", transport.ClientConfig{}).addr.Remote = address(0).Remote
	}
	for _, p := range n.peers {
		n.await("a seat", 10*time.Second, func() bool { return p.Conn() != nil })
	}
	return n
}

func TestServerSeatsFourThousandClientsFromOneAddress(t *testing.T) {
	n := crowd(t, 4000)
	exchange(n, transport.Unreliable(0))
	n.step()
	if received := exchange(n, transport.Unreliable(0)); received != 8000 {
		t.Fatalf("%d of 8000 messages arrived", received)
	}
}

// BenchmarkServerTick reports the server's time for one client's tick: 32 bytes in and 200 out, without a socket.
func BenchmarkServerTick(b *testing.B) {
	for _, size := range []int{256, 4000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			n := crowd(b, size)
			var spent time.Duration
			var up, down batch
			for b.Loop() {
				n.now = n.now.Add(tick)
				for _, p := range n.peers {
					drain(p.Conn())
					n.send(p.Conn(), transport.Unreliable(0), input)
					p.Flush(n.now, up.add)
				}
				start, received := time.Now(), 0
				up.deliver(n.server.Receive)
				for c := range n.server.Conns() {
					received += drain(c)
					n.send(c, transport.Unreliable(0), snapshot)
				}
				n.server.Flush(n.now, down.add)
				spent += time.Since(start)
				if received != size {
					b.Fatalf("%d of %d inputs arrived", received, size)
				}
				down.deliver(func(p transport.Packet) { n.peers[p.Addr.Via-1].Receive(p) })
			}
			b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N*size), "ns/client-tick")
		})
	}
}

// batch holds packets side by side, as a socket's buffers do.
type batch struct {
	packets []transport.Packet
	bytes   []byte
}

func (b *batch) add(p transport.Packet) {
	b.bytes = append(b.bytes, p.Data...)
	p.Data = b.bytes[len(b.bytes)-len(p.Data):]
	b.packets = append(b.packets, p)
}

func (b *batch) deliver(to func(transport.Packet)) {
	for _, p := range b.packets {
		to(p)
	}
	b.packets, b.bytes = b.packets[:0], b.bytes[:0]
}
