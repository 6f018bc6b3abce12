package transport_test

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func numbered(n, size int) []byte {
	return binary.BigEndian.AppendUint32(make([]byte, 0, size), uint32(n))[:size]
}
func numberOf(m transport.Message) int { return int(binary.BigEndian.Uint32(m.Data)) }

func TestEachModeKeepsItsOwnPromise(t *testing.T) {
	const count = 600
	n, p := connected(t, 1, "rtt=100ms,jitter=40ms,loss=10%,dup=10%")
	modes := []struct {
		channel      transport.Channel
		size         int
		all, inOrder bool
	}{
		{transport.Unreliable(3), 20, false, false},
		{transport.Sequenced(3), 20, false, true},
		{transport.Unordered(3), 20, true, false},
		{transport.Unordered(4), 2500, true, false},
		{transport.Reliable(3), 20, true, true},
	}
	got := map[transport.Channel][]int{}
	for i := range 4 * count {
		for _, mode := range modes {
			if i < count {
				n.send(p.remote, mode.channel, numbered(i, mode.size))
			}
		}
		n.step()
		for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
			got[m.Channel] = append(got[m.Channel], numberOf(m))
		}
	}
	for _, mode := range modes {
		numbers := got[mode.channel]
		distinct := len(slices.Compact(slices.Sorted(slices.Values(numbers))))
		if distinct != len(numbers) || distinct < count/3 || (distinct == count) != mode.all ||
			slices.IsSorted(numbers) != mode.inOrder {
			t.Errorf("%v delivered %d messages, %d of them distinct, in order: %v",
				mode.channel, len(numbers), distinct, slices.IsSorted(numbers))
		}
	}
}

func TestHigherPriorityGoesFirstAndEqualsShare(t *testing.T) {
	n, p := connected(t, 1, "rtt=50ms")
	n.tap = bottleneck(4e6, time.Second)
	low, alsoLow, high := transport.Reliable(0), transport.Unordered(0), transport.Reliable(1)
	p.remote.SetPriority(high, 1)
	const size = 400_000
	for _, ch := range []transport.Channel{low, alsoLow, high} {
		n.send(p.remote, ch, make([]byte, size))
	}
	received := func(ch transport.Channel) int { return int(p.Conn().Progress(ch).Received) }
	n.await("the urgent file", 10*time.Second, func() bool { return received(high) == size })
	if received(low)+received(alsoLow) > size/20 {
		t.Errorf("%d and %d bytes of the others came before it", received(low), received(alsoLow))
	}
	n.await("half of another", 10*time.Second, func() bool { return received(low) >= size/2 })
	if gap := received(low) - received(alsoLow); max(gap, -gap) > 2048 {
		t.Errorf("two equals have %d and %d bytes", received(low), received(alsoLow))
	}
}

func TestUnreliableMessagesLeaveInOrderOfPriority(t *testing.T) {
	n, p := connected(t, 1, "")
	p.remote.SetPriority(transport.Sequenced(0), 5)
	p.remote.SetPriority(transport.Unreliable(1), -128)
	for i, ch := range slices.Repeat([]transport.Channel{transport.Unreliable(1), transport.Unreliable(0), transport.Sequenced(0)}, 2) {
		n.send(p.remote, ch, numbered(i, 500))
	}
	n.step()
	var got []int
	for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
		got = append(got, numberOf(m))
	}
	if !slices.Equal(got, []int{2, 5, 1, 4, 0, 3}) {
		t.Fatalf("got %v", got)
	}
}

func TestChannelWithAFullQueueBlocksNoOther(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.tap = bottleneck(1e6, time.Second)
	for range 20 {
		var err error
		for err == nil {
			err = p.remote.Send(transport.Reliable(0), make([]byte, 1000))
		}
		if !errors.Is(err, transport.ErrBusy) {
			t.Fatal(err)
		}
		n.send(p.remote, transport.Reliable(1), []byte("chat"))
		before := p.Conn().Progress(transport.Reliable(1)).Received
		n.await("the chat", 250*time.Millisecond,
			func() bool { return p.Conn().Progress(transport.Reliable(1)).Received > before })
	}
}

func TestProgressFollowsALargeMessage(t *testing.T) {
	const size = 1 << 20
	n, p := connected(t, 1, "rtt=100ms,loss=2%")
	ch := transport.Reliable(2)
	n.send(p.remote, ch, make([]byte, size))
	var last transport.Progress
	steps := 0
	n.await("the last acknowledgement", time.Minute, func() bool {
		sent, got := p.remote.Progress(ch), p.Conn().Progress(ch)
		if sent.Queued != size || sent.Acknowledged < last.Acknowledged || sent.Acknowledged > got.Received {
			t.Fatalf("the sender went from %+v to %+v, with the receiver at %+v", last, sent, got)
		}
		if sent != last {
			last, steps = sent, steps+1
		}
		return sent.Acknowledged == size
	})
	p.remote.Close("")
	n.await("the end", time.Second, p.remote.Done)
	if steps < 10 || p.remote.Progress(ch) != last || p.Conn().Progress(ch).Received != size {
		t.Fatalf("after %d steps: %+v and %+v", steps, p.remote.Progress(ch), p.Conn().Progress(ch))
	}
}

func TestLostUrgentMessageOvertakesEverything(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.run(time.Second)
	n.tap = bottleneck(2e6, time.Second)
	for priority, size := range []int{200, 8 << 20, 200} {
		p.remote.SetPriority(transport.Reliable(priority), int8(priority))
		p.path.Down.DropNext(1)
		n.send(p.remote, transport.Reliable(priority), make([]byte, size))
		n.step()
	}
	n.await("the urgent message", time.Second,
		func() bool { return p.Conn().Progress(transport.Reliable(2)).Received == 200 })
}
