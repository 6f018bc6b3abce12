package transport_test

import (
	"errors"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func TestEveryTrackedMessageGetsOneTrueReceipt(t *testing.T) {
	const count = 2000
	n, p := connected(t, 1, "rtt=100ms,jitter=10ms,loss=10%")
	arrived, receipts := map[int]bool{}, map[int]bool{}
	for i := 0; len(receipts) < count; i++ {
		if i < count {
			if err := p.remote.Track(transport.Unreliable(0), numbered(i, 700), uint64(i)); err != nil {
				t.Fatal(err)
			}
			n.send(p.remote, transport.Unreliable(1), numbered(-1, 4))
		} else if i > count+120 {
			t.Fatalf("%d receipts are missing", count-len(receipts))
		}
		n.step()
		for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
			arrived[numberOf(m)] = true
		}
		for r, ok := p.remote.Receipt(); ok; r, ok = p.remote.Receipt() {
			if _, twice := receipts[int(r.Tag)]; twice || r.Delivered && !arrived[int(r.Tag)] {
				t.Fatalf("%+v is false or repeated", r)
			}
			receipts[int(r.Tag)] = r.Delivered
		}
	}
	lost, slandered := 0, 0
	for i, delivered := range receipts {
		if !arrived[i] {
			lost++
		} else if !delivered {
			slandered++
		}
	}
	if lost < count/20 || slandered > count/50 {
		t.Fatalf("%d were lost, and %d more were said to be", lost, slandered)
	}
}

func TestLossOfTheLastMessageIsReportedPromptly(t *testing.T) {
	n, p := connected(t, 1, "rtt=60ms")
	n.run(time.Second)
	p.path.Down.DropNext(1)
	if err := p.remote.Track(transport.Sequenced(0), nil, 7); err != nil {
		t.Fatal(err)
	}
	n.await("the receipt", 350*time.Millisecond, func() bool {
		r, ok := p.remote.Receipt()
		if ok && r != (transport.Receipt{Tag: 7}) {
			t.Fatalf("got %+v", r)
		}
		return ok
	})
}

func TestReceiptsAreBoundedAndAllIssuedAtTheEnd(t *testing.T) {
	n, p := connected(t, 1, "")
	p.set("loss=100%")
	tracked := 0
	for ; p.remote.Track(transport.Unreliable(0), nil, 1) == nil; tracked++ {
		if tracked%1000 == 0 {
			n.step()
		}
	}
	if err := p.remote.Track(transport.Unreliable(0), nil, 1); tracked != 4096 || !errors.Is(err, transport.ErrBusy) {
		t.Fatalf("after %d messages: %v", tracked, err)
	}
	n.await("the timeout", 11*time.Second, p.remote.Done)
	for r, ok := p.remote.Receipt(); ok && !r.Delivered; r, ok = p.remote.Receipt() {
		tracked--
	}
	if tracked != 0 {
		t.Fatalf("%d messages were never reported lost", tracked)
	}
}

func TestReceiptsAndProgressAreTrueAfterAClose(t *testing.T) {
	n, p := connected(t, 1, "rtt=50ms")
	for range 100 {
		if err := p.Conn().Track(transport.Unreliable(0), make([]byte, 1000), 0); err != nil {
			t.Fatal(err)
		}
	}
	n.send(p.Conn(), transport.Reliable(0), make([]byte, 1<<20))
	p.Conn().Close("")
	n.await("the end", 3*time.Second, p.Done)
	delivered := 0
	for r, ok := p.Conn().Receipt(); ok && r.Delivered; r, ok = p.Conn().Receipt() {
		delivered++
	}
	if progress := p.Conn().Progress(transport.Reliable(0)); delivered != 100 || progress.Acknowledged != 1<<20 {
		t.Fatalf("%d of 100 were said to be delivered, and %+v", delivered, progress)
	}
}

func TestCloseThatCutsMessagesOffSaysSo(t *testing.T) {
	for size, cutOff := range map[int]bool{1000: false, 1 << 20: true} {
		n, p := connected(t, 1, "rtt=100ms,rate=1mbit")
		n.send(p.remote, transport.Reliable(0), make([]byte, size))
		p.remote.Close("done")
		n.await("the end", 7*time.Second, p.Done)
		closed, ok := errors.AsType[*transport.Closed](p.Err())
		if !ok || closed.Incomplete != cutOff || (drain(p.Conn()) == 0) != cutOff {
			t.Errorf("after %d bytes: %#v", size, p.Err())
		}
	}
}
