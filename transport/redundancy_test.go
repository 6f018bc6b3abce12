package transport_test

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// chatter sends a 32-byte reliable message every few ticks. It returns the 99th percentile of their delay, and the
// bytes that each cost, both ways together.
func chatter(t *testing.T, conditions string, every int) (p99 time.Duration, bytes float64) {
	const count = 5000
	n, p := connected(t, 1, conditions)
	var sentAt []time.Time
	var delays []time.Duration
	for i := 0; len(delays) < count; i++ {
		if i%every == 0 {
			n.send(p.Conn(), transport.Reliable(0), numbered(len(sentAt), 32))
			sentAt = append(sentAt, n.now)
		}
		n.step()
		for m, ok := p.remote.Receive(); ok; m, ok = p.remote.Receive() {
			delays = append(delays, m.At.Sub(sentAt[numberOf(m)]))
		}
	}
	slices.Sort(delays)
	p99, bytes = delays[count*99/100], float64(p.Conn().Stats().BytesSent+p.remote.Stats().BytesSent)/count
	t.Logf("%s, every %d ticks: p99 %v in %.1f bytes", conditions, every, p99, bytes)
	return p99, bytes
}

func TestSmallMessageIsMendedWithoutWaitingForARoundTrip(t *testing.T) {
	for _, c := range []struct {
		conditions string
		every      int
		p99        time.Duration
		bytes      float64
	}{
		{"rtt=100ms,loss=5%", 1, 85 * time.Millisecond, 125},
		{"rtt=100ms,loss=5%", 12, 85 * time.Millisecond, 300},
		{"rtt=400ms,loss=5%", 1, 255 * time.Millisecond, 125},
	} {
		if p99, bytes := chatter(t, c.conditions, c.every); p99 > c.p99 || bytes > c.bytes {
			t.Errorf("want %v and %.0f bytes", c.p99, c.bytes)
		}
	}
}

func TestRepeatsCostNothingOnACleanLink(t *testing.T) {
	const message, halfAnAck = 28 + 3 + 32, 27 / 2.0
	if _, bytes := chatter(t, "rtt=100ms", 1); bytes > message+halfAnAck+0.2 {
		t.Errorf("want %.1f bytes", message+halfAnAck)
	}
}

func TestRepeatsKeepToTheirBudget(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms,loss=5%")
	const ticks, each, size = 600, 12, 50
	for range ticks {
		for range each {
			n.send(p.remote, transport.Reliable(0), make([]byte, size))
		}
		n.step()
		drain(p.Conn())
	}
	plain := 28 + each*(size+6)
	if extra := int(p.remote.Stats().BytesSent)/ticks - plain*110/100; extra < 100 || extra > 400 {
		t.Fatalf("repeats took about %d bytes a flush", extra)
	}
}
