package transport_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// conversation sends random messages one way, and checks those that arrive.
type conversation struct {
	n        *network
	from, to *transport.Conn
	expected map[transport.Channel][][]byte
	seen     map[string]bool
	waiting  int
}

func newConversation(n *network, from, to *transport.Conn) *conversation {
	return &conversation{n, from, to, map[transport.Channel][][]byte{}, map[string]bool{}, 0}
}

func (c *conversation) speak(r *rand.Rand) {
	c.n.send(c.from, transport.Unreliable(r.IntN(transport.Channels)), c.n.noise(16+r.IntN(transport.MaxUnreliable-15)))
	sizes := []int{0, 1, 30, 30, 30, 200, 1023, 1024, 1025, 2048, r.IntN(9000)}
	mode := []func(int) transport.Channel{transport.Reliable, transport.Unordered}[r.IntN(2)]
	ch, data := mode(15*r.IntN(2)), c.n.noise(sizes[r.IntN(len(sizes))])
	c.n.send(c.from, ch, data)
	c.expected[ch] = append(c.expected[ch], data)
	c.waiting++
}

// listen reports whether every reliable message has come.
func (c *conversation) listen() bool {
	for m, ok := c.to.Receive(); ok; m, ok = c.to.Receive() {
		queue, reliable := c.expected[m.Channel]
		turn := slices.IndexFunc(queue, func(data []byte) bool { return bytes.Equal(data, m.Data) })
		switch {
		case !reliable && c.seen[string(m.Data)]:
			c.n.t.Fatal("an unreliable message came twice")
		case !reliable:
			c.seen[string(m.Data)] = true
		case turn < 0 || turn > 0 && strings.HasPrefix(m.Channel.String(), "reliable"):
			c.n.t.Fatalf("%v delivered %d bytes out of turn", m.Channel, len(m.Data))
		default:
			c.expected[m.Channel] = slices.Delete(queue, turn, turn+1)
			c.waiting--
		}
	}
	return c.waiting == 0
}

func converse(n *network, p *peer) {
	r := rand.New(n.random)
	up, down := newConversation(n, p.Conn(), p.remote), newConversation(n, p.remote, p.Conn())
	for range 200 {
		up.speak(r)
		down.speak(r)
		n.step()
		up.listen()
		down.listen()
	}
	n.await("every message", 5*time.Minute, func() bool { return up.listen() && down.listen() })
	n.run(2 * time.Second)
	up.listen()
	down.listen()
}

func TestReliableMessagesArriveOnceAndInOrderOnAnyPath(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		conditions := fmt.Sprintf("rtt=%dms,jitter=%dms,loss=%d%%,dup=%d%%,reorder=%d%%",
			r.IntN(400), r.IntN(60), r.IntN(40), r.IntN(30), r.IntN(30))
		t.Run(conditions, func(t *testing.T) { converse(connected(t, seed, conditions)) })
	}
}

func TestSameSeedGivesTheSamePackets(t *testing.T) {
	digest := func() string {
		n, hash := newNetwork(t, 7, transport.ServerConfig{}), sha256.New()
		n.tap = func(p *transport.Packet, _ bool) bool { hash.Write(p.Data); return true }
		for range 8 {
			n.dial("bad", transport.ClientConfig{})
		}
		converse(n, n.join("bad", transport.ClientConfig{}))
		return string(hash.Sum(nil))
	}
	if first, second := digest(), digest(); first != second {
		t.Fatal("two runs differ")
	}
}

func TestMessagesAtTheLimitAreDeliveredOrRejectedAtTheCall(t *testing.T) {
	const limit = 5000
	n := newNetwork(t, 1, transport.ServerConfig{Config: transport.Config{MaxMessage: limit}})
	p := n.join("", transport.ClientConfig{})
	for ch, limit := range map[transport.Channel]int{
		transport.Reliable(0): limit, transport.Unreliable(0): transport.MaxUnreliable,
	} {
		for _, size := range []int{limit - 1, limit, limit + 1, 3, 0} {
			data := n.noise(size)
			if err := p.Conn().Send(ch, data); size <= limit && err == nil {
				n.expect(p.remote, data, time.Second)
			} else if size <= limit || !errors.Is(err, transport.ErrTooLarge) {
				t.Errorf("%d bytes on %v: %v", size, ch, err)
			}
		}
	}
	for _, ch := range []transport.Channel{transport.Reliable(transport.Channels), transport.Unreliable(-1)} {
		if p.Conn().Send(ch, nil) == nil {
			t.Error("a channel out of range was taken")
		}
	}
}

func TestLossOnOneChannelDelaysNoOther(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.run(time.Second)
	p.path.Down.DropNext(1)
	n.send(p.remote, transport.Reliable(0), []byte("lost"))
	n.step()
	n.send(p.remote, transport.Reliable(1), []byte("prompt"))
	n.expect(p.Conn(), []byte("prompt"), 50*time.Millisecond+tick)
	n.expect(p.Conn(), []byte("lost"), 150*time.Millisecond)
}

func TestReliableMessageIsPromptAfterPacketNumbersWrap(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	full := make([]byte, transport.MaxUnreliable)
	for _, packets := range []int{0, 33_000, 70_000} {
		received := 0
		for range packets / 100 {
			for range 100 {
				n.send(p.remote, transport.Unreliable(0), full)
			}
			n.step()
			received += drain(p.Conn())
		}
		n.run(time.Second)
		received += drain(p.Conn())
		if received != packets {
			t.Fatalf("%d of %d packets arrived", received, packets)
		}
		n.send(p.remote, transport.Reliable(0), []byte("still here"))
		n.expect(p.Conn(), []byte("still here"), 50*time.Millisecond+tick)
	}
}

func TestConnectionSurvivesAnOutageLongerThanItsPacketNumbers(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	p.set("rtt=100ms,loss=100%")
	n.send(p.remote, transport.Reliable(0), []byte("patient"))
	full := make([]byte, transport.MaxUnreliable)
	for i := range 70_000 {
		n.send(p.remote, transport.Unreliable(0), full)
		if i%400 == 0 {
			n.step()
		}
	}
	n.step()
	p.set("rtt=100ms")
	n.expect(p.Conn(), []byte("patient"), 2*time.Second)
}

func TestSlowReaderHoldsTheSenderBackAndLosesNothing(t *testing.T) {
	n := newNetwork(t, 1, transport.ServerConfig{Config: transport.Config{MaxMessage: 1024}})
	p := n.join("rtt=20ms", transport.ClientConfig{})
	data, sent := make([]byte, 1024), uint32(0)
	for range 30 * time.Second / tick {
		for ; !errors.Is(p.Conn().Send(transport.Reliable(0), data), transport.ErrBusy); sent++ {
			binary.BigEndian.PutUint32(data, sent+1)
		}
		n.step()
	}
	if sent > 7<<10 {
		t.Fatalf("%d KiB were taken while nobody read", sent)
	}
	for i := range sent {
		binary.BigEndian.PutUint32(data, i)
		n.expect(p.remote, data, 2*time.Second)
	}
}

func TestUnreliableQueuesAreBounded(t *testing.T) {
	n, p := connected(t, 1, "")
	data := make([]byte, 1000)
	for range 10 {
		queued := 0
		for ; !errors.Is(p.Conn().Send(transport.Unreliable(0), data), transport.ErrBusy); queued++ {
			if queued > 600 {
				t.Fatal("the send queue has no end")
			}
		}
		n.step()
	}
	if kept := drain(p.remote); kept < 900 || kept > 1100 {
		t.Fatalf("%d kB were kept unread", kept)
	}
}

func TestReplayedOrAlteredPacketsDeliverNothing(t *testing.T) {
	n, p := connected(t, 1, "")
	var held []byte
	n.tap = func(p *transport.Packet, up bool) bool {
		if up {
			held = bytes.Clone(p.Data)
		}
		return false
	}
	n.send(p.Conn(), transport.Unreliable(0), []byte("fire"))
	n.step()
	n.tap = nil
	deliver := func(data []byte) int {
		n.server.Receive(transport.Packet{Addr: address(9), Data: data, At: n.now})
		return drain(p.remote)
	}
	for bit := range 8 * len(held) {
		altered := bytes.Clone(held)
		altered[bit/8] ^= 1 << (bit % 8)
		if deliver(altered)+deliver(held[:bit/8]) != 0 {
			t.Fatalf("bit %d is not protected", bit)
		}
	}
	if first, second := deliver(held), deliver(held); first != 1 || second != 0 {
		t.Fatalf("the packet delivered %d messages, and its copy %d", first, second)
	}
	for range 1500 {
		n.send(p.Conn(), transport.Unreliable(0), nil)
		n.step()
		drain(p.remote)
		if deliver(held) != 0 || p.remote.Addr() != p.addr {
			t.Fatal("an old copy had an effect")
		}
	}
}

func TestStatsMatchThePath(t *testing.T) {
	for _, c := range []struct {
		conditions string
		jitter     time.Duration
		loss       float64
	}{
		{"rtt=150ms", 0, 0},
		{"rtt=150ms,jitter=20ms", 17 * time.Millisecond, 0},
		{"rtt=150ms,jitter=20ms,loss=5%", 17 * time.Millisecond, 0.05},
		{"rtt=150ms,up.loss=20%", 0, 0},
		{"rtt=150ms,down.loss=20%", 0, 0.2},
	} {
		n, p := connected(t, 1, c.conditions)
		const ticks = 3600
		var mean transport.Stats
		for i := range ticks {
			n.send(p.remote, transport.Unreliable(0), nil)
			if i%3 == 0 {
				n.send(p.Conn(), transport.Unreliable(0), nil)
			}
			n.step()
			s := p.remote.Stats()
			mean.RTT, mean.Jitter, mean.Loss = mean.RTT+s.RTT/ticks, mean.Jitter+s.Jitter/ticks, mean.Loss+s.Loss/ticks
		}
		if (mean.RTT-150*time.Millisecond).Abs() > time.Millisecond+c.jitter/2 ||
			(mean.Jitter-c.jitter).Abs() > time.Millisecond+c.jitter/4 || math.Abs(mean.Loss-c.loss) > 0.002+c.loss/4 {
			t.Errorf("%s: RTT %v, jitter %v, loss %.3f", c.conditions, mean.RTT, mean.Jitter, mean.Loss)
		}
		if budget := p.remote.Budget(time.Second); budget < 1<<20 {
			t.Errorf("%s: the budget fell to %d on a path with no queue", c.conditions, budget)
		}
	}
}

func TestSlowReaderSurvivesReordering(t *testing.T) {
	n, p := connected(t, 1, "rtt=20ms")
	n.send(p.Conn(), transport.Reliable(0), make([]byte, 4<<20))
	n.await("a full inbox", time.Minute,
		func() bool { return p.Conn().Progress(transport.Reliable(0)).Acknowledged == 4<<20 })
	p.set("rtt=50ms,jitter=10ms")
	const ticks = 600
	for range ticks {
		n.send(p.Conn(), transport.Reliable(0), input)
		n.send(p.remote, transport.Unreliable(0), snapshot)
		n.step()
	}
	read := 0
	n.await("every message", time.Minute, func() bool { read += drain(p.remote); return read == 1+ticks })
}
