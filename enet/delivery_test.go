package enet

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func TestEachDeliveryKeepsItsPromiseOnARoughNetwork(t *testing.T) {
	sizes := []int{4, 100, 1171, 1172, 1173, 5000}
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			const n = 300
			p := connect(t, rough, seed, Config{})
			for i := range n {
				send(t, p.client.peer, 0, Reliable, message(i, sizes[i%len(sizes)]))
				send(t, p.client.peer, 1, Unreliable, message(i, 50))
				send(t, p.client.peer, 2, Unreliable, message(i, 3000))
				send(t, p.client.peer, 254, Unsequenced, message(i, 50))
				p.run(3 * step)
			}
			p.run(10 * time.Second)
			if got := p.server.numbers(t, 0, Reliable); len(got) != n || !slices.IsSorted(got) {
				t.Errorf("reliable: %v", got)
			}
			for channel := range uint8(2) {
				got := p.server.numbers(t, 1+channel, Unreliable)
				if len(got) < n/3 || len(got) == n || !slices.IsSorted(got) {
					t.Errorf("unreliable, on channel %d: %v", 1+channel, got)
				}
			}
			if got := p.server.numbers(t, 254, Unsequenced); len(got) < n*8/10 || slices.IsSorted(got) {
				t.Errorf("unsequenced: %v", got)
			}
			in, out := &p.server.peer.in, &p.client.peer.out
			if len(in.early)+in.assembly != 0 || out.stored > overhead {
				t.Errorf("left over: %d early, %d bytes assembled, %d to send", len(in.early), in.assembly, out.stored)
			}
		})
	}
}

func TestUnreliableMessagesWaitForTheReliableOneBeforeThem(t *testing.T) {
	p := connect(t, "rtt=20ms", 1, Config{})
	p.run(100 * time.Millisecond)
	p.path.Up.DropNext(1)
	send(t, p.client.peer, 0, Reliable, []byte("first"))
	p.step()
	send(t, p.client.peer, 0, Unreliable, []byte("second"))
	send(t, p.client.peer, 0, Unreliable, []byte("third"))
	send(t, p.client.peer, 1, Reliable, nil)
	p.run(time.Second)
	var got []string
	for _, e := range p.server.got {
		got = append(got, string(e.Data))
	}
	if want := []string{"", "first", "second", "third"}; !slices.Equal(got, want) || p.server.peer.in.held != 0 {
		t.Errorf("got %q with %d bytes still held, want %q", got, p.server.peer.in.held, want)
	}
}

func TestNumbersWrap(t *testing.T) {
	const n, batch = 70_000, 100
	p := connect(t, "", 1, Config{})
	var next [3]uint32
	p.server.Host.handle = func(e Event) {
		if got := be.Uint32(e.Data); got != next[e.Channel] {
			t.Fatalf("channel %d: got message %d, want %d", e.Channel, got, next[e.Channel])
		}
		next[e.Channel]++
	}
	for i := range n {
		for channel, delivery := range []Delivery{Reliable, Unreliable, Unsequenced} {
			send(t, p.client.peer, uint8(channel), delivery, message(i, 4))
		}
		if i%batch == 0 {
			p.step()
		}
	}
	p.run(70 * time.Second) // The wire's clock wraps too.
	if next != [3]uint32{n, n, n} || p.client.peer.RTT() > 2*step {
		t.Errorf("got %v messages, and a round trip of %v", next, p.client.peer.RTT())
	}
}

func TestAFullQueueRefusesWholeMessagesAndRecovers(t *testing.T) {
	p := connect(t, "rtt=100ms", 1, Config{})
	sent := 0
	for ; !errors.Is(p.server.peer.Send(0, Reliable, message(sent, 64<<10)), ErrBusy); sent++ {
		if sent > 4 {
			t.Fatal("the queue has outgrown Config.Buffer")
		}
	}
	p.run(2 * time.Second)
	send(t, p.server.peer, 0, Reliable, message(sent, 64<<10))
	p.run(time.Second)
	if got := p.client.numbers(t, 0, Reliable); !slices.Equal(got, []int{0, 1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestUnreliableMessagesKeepToADeclaredBandwidth(t *testing.T) {
	p := connect(t, "", 1, Config{})
	p.inject(command{verb: verbBandwidth, channel: control, terms: terms{incoming: 10_000}})
	for i := range 900 {
		send(t, p.server.peer, 0, Unreliable, message(i, 992))
		p.step()
	}
	if got := len(p.client.got); got < 95 || got > 105 {
		t.Errorf("%d kB arrived in 9 s, want 10 a second and 10 at once", got)
	}
}

func TestASteadyExchangeAllocatesNothing(t *testing.T) {
	p := connect(t, "", 1, Config{})
	received, data := 0, message(0, 100)
	p.server.Host.handle = func(Event) { received++ }
	toServer := func(packet transport.Packet) { packet.Addr = address(1); p.server.Receive(packet) }
	toClient := func(packet transport.Packet) { packet.Addr = address(0); p.client.Receive(packet) }
	allocations := testing.AllocsPerRun(1000, func() {
		for _, delivery := range []Delivery{Reliable, Unreliable, Unsequenced} {
			send(t, p.client.peer, 0, delivery, data)
		}
		p.now = p.now.Add(step)
		p.client.Flush(p.now, toServer)
		p.server.Flush(p.now, toClient)
	})
	if allocations != 0 || received != 3*1001 {
		t.Errorf("%v allocations a tick, and %d messages", allocations, received)
	}
}
