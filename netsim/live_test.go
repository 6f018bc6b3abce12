package netsim

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// wire is a link with a clock, whose far end is the test.
type wire struct {
	now             time.Time
	incoming        []transport.Packet
	queued, flushed int
	err             error
}

func (w *wire) clock() time.Time      { return w.now }
func (w *wire) Send(transport.Packet) { w.queued++ }
func (w *wire) Close() error          { return nil }

func (w *wire) Flush() error {
	w.flushed = w.queued
	return w.err
}

func (w *wire) Receive(deliver func(transport.Packet)) error {
	for _, p := range w.incoming {
		deliver(p)
	}
	w.incoming = w.incoming[:0]
	return w.err
}

func (w *wire) arrive(peers int) {
	for via := range uint64(peers) {
		w.incoming = append(w.incoming, transport.Packet{Addr: transport.Addr{Via: via}, At: w.now})
	}
}

func receive(t *testing.T, l transport.Link) (packets int) {
	t.Helper()
	if err := l.Receive(func(transport.Packet) { packets++ }); err != nil {
		t.Fatal(err)
	}
	return packets
}

func TestEachEndDelaysItsOwnDirections(t *testing.T) {
	c := Conditions{Up: Direction{Delay: 10 * ms}, Down: Direction{Delay: 30 * ms}}
	for name, end := range map[string]struct {
		wrap    func(transport.Link, Conditions, uint64, func() time.Time) *Link
		in, out time.Duration
	}{"client": {Client, 30 * ms, 10 * ms}, "server": {Server, 10 * ms, 30 * ms}} {
		w := &wire{now: start}
		link := end.wrap(w, c, 1, w.clock)
		w.arrive(1)
		link.Send(transport.Packet{})
		received := 0
		for elapsed := time.Duration(0); elapsed < 50*ms; elapsed += ms {
			w.now = start.Add(elapsed)
			received += receive(t, link)
			if (received == 1) != (elapsed >= end.in) || (w.flushed == 1) != (elapsed >= end.out) {
				t.Fatalf("%s: after %v, %d came in and %d went out", name, elapsed, received, w.flushed)
			}
		}
	}
}

func TestLastPacketsOutliveTheLink(t *testing.T) {
	w := &wire{now: start}
	link := Client(w, mustParse(t, "rtt=2s"), 1, w.clock)
	link.Send(transport.Packet{})
	if err := link.Close(); err != nil || w.flushed != 1 {
		t.Errorf("Close sent %d packets and returned %v", w.flushed, err)
	}

	link = Client(w, mustParse(t, "rtt=2s"), 1, w.clock)
	w.arrive(1)
	w.err = io.EOF
	received := receive(t, link)
	w.now = start.Add(time.Second)
	if err := link.Receive(func(transport.Packet) { received++ }); !errors.Is(err, io.EOF) || received != 1 {
		t.Errorf("got %d packets and then %v", received, err)
	}
}

func TestPeerTableIsBoundedAndRecovers(t *testing.T) {
	w := &wire{now: start}
	link := Server(w, mustParse(t, "mtu=1280"), 1, w.clock)
	w.arrive(maxPeers + 5)
	if got := receive(t, link); got != maxPeers {
		t.Fatalf("heard %d peers, want %d", got, maxPeers)
	}
	w.now = start.Add(peerIdle)
	receive(t, link)
	w.incoming = append(w.incoming, transport.Packet{Addr: transport.Addr{Via: maxPeers + 1}})
	if receive(t, link) != 1 {
		t.Error("idle peers kept a new one out")
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	w := &wire{now: start}
	link := Server(w, mustParse(t, "rtt=150ms"), 1, w.clock)
	data := make([]byte, transport.MaxPacket)
	reply := func(p transport.Packet) { link.Send(transport.Packet{Addr: p.Addr, Data: data}) }
	second := func() {
		for range 100 {
			w.now = w.now.Add(10 * ms)
			w.arrive(8)
			if err := errors.Join(link.Receive(reply), link.Flush()); err != nil {
				t.Fatal(err)
			}
		}
	}
	if n := testing.AllocsPerRun(5, second); n != 0 || w.flushed == 0 {
		t.Errorf("%v allocations a second, and %d packets sent", n, w.flushed)
	}
}

func TestPacketsKeepTheirDelayWhenConditionsAreTakenOff(t *testing.T) {
	w := &wire{now: start}
	link := Client(w, Conditions{}, 1, w.clock)
	w.arrive(1)
	if receive(t, link) != 1 {
		t.Fatal("a perfect link held a packet")
	}
	link.Set(Conditions{Down: Direction{Delay: 30 * ms}})
	w.arrive(1)
	if receive(t, link) != 0 {
		t.Fatal("the new delay was not applied")
	}
	link.Set(Conditions{})
	w.now = start.Add(29 * ms)
	if receive(t, link) != 0 {
		t.Error("a packet on its way came early")
	}
	w.now = start.Add(30 * ms)
	if receive(t, link) != 1 {
		t.Error("a packet on its way was lost")
	}
}

func TestOnePeersConditionsSpareTheOthersAndOutlastSilence(t *testing.T) {
	w := &wire{now: start}
	link := Server(w, Conditions{}, 1, w.clock)
	slow := transport.Addr{Via: 1}
	link.SetPeer(slow, Conditions{Up: Direction{Delay: 50 * ms}, Down: Direction{Loss: 1}})
	w.now = w.now.Add(2 * peerIdle)
	receive(t, link)

	w.arrive(3)
	link.Send(transport.Packet{})
	link.Send(transport.Packet{Addr: slow})
	if prompt := receive(t, link); prompt != 2 || w.queued != 1 {
		t.Fatalf("%d packets came in at once, and %d went out", prompt, w.queued)
	}
	link.SetPeer(slow, Conditions{})
	w.now = w.now.Add(50 * ms)
	if late := receive(t, link); late != 1 || w.queued != 1 || !link.transparent() {
		t.Fatalf("%d came in late, %d went out, and transparent is %v", late, w.queued, link.transparent())
	}
}
