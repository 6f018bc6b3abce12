package netsim

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

var start = time.Unix(1e9, 0)

type trip struct {
	number int
	took   time.Duration
}

const sent = 20_000

// carry sends numbered packets 10 ms apart, all from one buffer, and returns what arrives.
func carry(t *testing.T, conditions string, seed uint64) (trips []trip) {
	t.Logf("%s, seed %d", conditions, seed)
	pipe := NewPath(mustParse(t, conditions), seed).Up
	data := make([]byte, 4)
	var last time.Time
	for i := range sent + 100 {
		now := start.Add(time.Duration(i) * 10 * ms)
		if i < sent {
			binary.LittleEndian.PutUint32(data, uint32(i))
			pipe.Send(transport.Packet{Data: data, At: now})
		}
		pipe.Receive(now, func(p transport.Packet) {
			if p.At.Before(last) || p.At.After(now) {
				t.Fatalf("a packet arrived at %v, outside %v to %v", p.At, last, now)
			}
			last = p.At
			n := int(binary.LittleEndian.Uint32(p.Data))
			trips = append(trips, trip{n, p.At.Sub(start) - time.Duration(n)*10*ms})
		})
	}
	return trips
}

func expectShare(t *testing.T, what string, count int, want float64) {
	t.Helper()
	if got := float64(count) / sent; math.Abs(got-want) > 0.01 {
		t.Errorf("%s: %.3f of the packets, want %.3f", what, got, want)
	}
}

func TestJitterIsUniformAroundHalfTheRoundTrip(t *testing.T) {
	var quarters [4]int
	for _, trip := range carry(t, "rtt=150ms,jitter=20ms", 1) {
		if trip.took < 55*ms || trip.took > 95*ms {
			t.Fatalf("a packet took %v", trip.took)
		}
		quarters[min((trip.took-55*ms)/(10*ms), 3)]++
	}
	for _, n := range quarters {
		expectShare(t, "a quarter of the range", n, 0.25)
	}
}

func TestSharesAreAsAsked(t *testing.T) {
	expectShare(t, "lost", sent-len(carry(t, "loss=5%", 1)), 0.05)
	expectShare(t, "repeated", len(carry(t, "dup=10%", 1))-sent, 0.1)
	overtaken, newest := 0, 0
	for _, trip := range carry(t, "rtt=40ms,reorder=4%", 1) {
		newest = max(newest, trip.number)
		if trip.number < newest {
			overtaken++
		}
	}
	expectShare(t, "overtaken", overtaken, 0.04)
}

func TestTheSeedDecidesEverything(t *testing.T) {
	first := carry(t, "awful", 1)
	if !slices.Equal(first, carry(t, "awful", 1)) {
		t.Error("one seed gave two results")
	}
	if slices.Equal(first, carry(t, "awful", 2)) {
		t.Error("two seeds gave one result")
	}
}

func TestDropNextAndSetAffectOnlyLaterPackets(t *testing.T) {
	path := NewPath(mustParse(t, "rtt=100ms"), 1)
	send := func(letters string) {
		for _, letter := range []byte(letters) {
			path.Down.Send(transport.Packet{Data: []byte{letter}, At: start})
		}
	}
	send("abcde")
	path.Down.DropNext(2)
	path.Set(Conditions{})
	send("vwxyz")
	var got []byte
	path.Down.Receive(start.Add(50*ms), func(p transport.Packet) { got = append(got, p.Data...) })
	if _, more := path.Down.Next(); string(got) != "xyzabcde" || more {
		t.Errorf("got %q, with more to come: %v", got, more)
	}
}

func TestAFullPathDropsPackets(t *testing.T) {
	pipe := NewPath(Conditions{}, 1).Up
	pipe.Send(transport.Packet{Data: make([]byte, maxPacket+1)})
	for range maxPackets + 10 {
		pipe.Send(transport.Packet{})
	}
	packets, bytes := 0, 0
	pipe.Receive(start, func(p transport.Packet) { packets, bytes = packets+1, bytes+len(p.Data) })
	if packets != maxPackets || bytes != 0 {
		t.Errorf("%d packets and %d bytes arrived, want %d and 0", packets, bytes, maxPackets)
	}
}
