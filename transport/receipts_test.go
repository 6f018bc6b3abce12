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
