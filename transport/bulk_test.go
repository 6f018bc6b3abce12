package transport_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// bottleneck returns a tap that limits the way down to a rate, behind a queue of some depth.
func bottleneck(bitsPerSecond int, depth time.Duration) func(*transport.Packet, bool) bool {
	var free time.Time
	return func(p *transport.Packet, up bool) bool {
		if up {
			return true
		}
		if free.Before(p.At) {
			free = p.At
		}
		if free.Sub(p.At) > depth {
			return false
		}
		free = free.Add(time.Duration(len(p.Data)+28) * 8 * time.Second / time.Duration(bitsPerSecond))
		p.At = free
		return true
	}
}

// download sends a file beside an unreliable message each tick, and returns its bits a second, the 95th percentile of
// those messages' delay, and the share of them that arrived.
func download(n *network, p *peer, size int) (rate int, delay time.Duration, share float64) {
	file, sent := n.noise(size), 0
	var delays []time.Duration
	n.send(p.remote, transport.Reliable(0), file)
	took := n.await("the file", 10*time.Minute, func() (done bool) {
		for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
			var at time.Time
			if m.Channel == transport.Reliable(0) {
				done = bytes.Equal(m.Data, file)
			} else if at.UnmarshalBinary(m.Data) == nil {
				delays = append(delays, m.At.Sub(at))
			}
		}
		n.send(p.remote, transport.Unreliable(0), must(n.now.MarshalBinary()))
		sent++
		return done
	})
	slices.Sort(delays)
	return int(float64(8*size) / took.Seconds()), delays[len(delays)*95/100], float64(len(delays)) / float64(sent)
}

func TestBulkDataFillsThePathAndSparesUnreliableMessages(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		conditions      string
		capacity        int
		queue           time.Duration
		size, leastRate int
		mostDelay       time.Duration
		leastShare      float64
	}{
		{"rtt=100ms", 2e6, time.Second, 8 << 20, 1.6e6, 100 * ms, 0.99},
		{"rtt=100ms", 1e6, time.Second, 12e6, 0.8e6, 100 * ms, 0.99},
		{"rtt=100ms", 2e6, 20 * ms, 4 << 20, 1.4e6, 100 * ms, 0.9},
		{"rtt=20ms", 100e6, 50 * ms, 16 << 20, 25e6, 30 * ms, 0.99},
		// Jitter hides a queue of about twice its size.
		{"rtt=150ms,jitter=20ms,loss=5%", 20e6, time.Second, 16 << 20, 6e6, 175 * ms, 0.9},
	} {
		n, p := connected(t, 1, c.conditions)
		n.tap = bottleneck(c.capacity, c.queue)
		rate, delay, share := download(n, p, c.size)
		t.Logf("%s, %d bit/s, queue %v: %d bit/s, p95 delay %v, %.3f arrived",
			c.conditions, c.capacity, c.queue, rate, delay, share)
		if rate < c.leastRate || delay > c.mostDelay || share < c.leastShare {
			t.Errorf("want %d bit/s, %v and %.2f", c.leastRate, c.mostDelay, c.leastShare)
		}
	}
}

func TestSmallMessageOvertakesBulkData(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.tap = bottleneck(2e6, time.Second)
	n.send(p.remote, transport.Reliable(0), make([]byte, 16<<20))
	for range 50 {
		n.send(p.remote, transport.Reliable(1), []byte("chat"))
		n.expect(p.Conn(), []byte("chat"), 250*time.Millisecond)
	}
}

func TestBudgetFollowsThePath(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	data := make([]byte, 250)
	spend := func(d time.Duration) (bytesPerSecond int, meanRTT time.Duration) {
		for range d / tick {
			for range min(p.remote.Budget(tick)/len(data), 20) {
				n.send(p.remote, transport.Unreliable(0), data)
			}
			n.send(p.Conn(), transport.Unreliable(0), nil)
			n.step()
			bytesPerSecond += drain(p.Conn()) * len(data)
			meanRTT += p.remote.Stats().RTT / (d / tick)
		}
		return bytesPerSecond / int(d.Seconds()), meanRTT
	}
	n.tap = bottleneck(1e6, time.Second)
	spend(5 * time.Second)
	if rate, rtt := spend(2 * time.Minute); rate < 90e3 || rtt > 150*time.Millisecond {
		t.Errorf("on a narrow path: %d bytes a second, RTT %v", rate, rtt)
	}
	n.tap = nil
	p.set("rtt=300ms")
	spend(30 * time.Second)
	if rate, _ := spend(5 * time.Second); rate < 290e3 {
		t.Errorf("on a wide but longer path: %d bytes a second", rate)
	}
}

func TestJitterIsNotTakenForCongestion(t *testing.T) {
	for seed := range uint64(16) {
		n, p := connected(t, seed, "rtt=150ms,jitter=20ms,loss=5%")
		short := 0 // ticks; three losses in a row look like a narrowed path until the next packet arrives
		for range time.Minute / tick {
			exchange(n, transport.Unreliable(0))
			n.step()
			if p.remote.Budget(time.Second) < 100e3 {
				short++
			}
		}
		if short > 3 {
			t.Fatalf("the budget was under 100 kB/s for %d ticks", short)
		}
	}
}

// A game that wants 600 bytes in each of 30 packets a second, on a path that falls to a third of that.
func TestBudgetKeepsANarrowedPathsQueueShort(t *testing.T) {
	for _, conditions := range []string{"rtt=20ms,loss=1%", "rtt=80ms,loss=1%", "rtt=150ms,jitter=10ms,loss=1%"} {
		n, p := connected(t, 1, conditions)
		play := func(d time.Duration) (worst time.Duration, bytesPerSecond int) {
			for range d / (2 * tick) {
				message := make([]byte, max(min(p.remote.Budget(2*tick), 600), 20))
				copy(message, must(n.now.MarshalBinary()))
				n.send(p.remote, transport.Unreliable(0), message)
				n.send(p.Conn(), transport.Unreliable(0), nil)
				n.run(2 * tick)
				for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
					var at time.Time
					if err := at.UnmarshalBinary(m.Data[:len(must(n.now.MarshalBinary()))]); err != nil {
						t.Fatal(err)
					}
					worst, bytesPerSecond = max(worst, m.At.Sub(at)), bytesPerSecond+len(m.Data)
				}
			}
			return worst, bytesPerSecond / int(d.Seconds())
		}
		usual, _ := play(5 * time.Second)
		n.tap = bottleneck(8*(600+56)*30/3, time.Second)
		first, _ := play(3 * time.Second)
		worst, narrow := play(2 * time.Minute)
		n.tap = nil
		play(10 * time.Second)
		_, wide := play(5 * time.Second)
		t.Logf("%s: delay %v, at first %v, then %v with %d bytes a second; %d once it is wide again",
			conditions, usual, first, worst, narrow, wide)
		if worst > usual+130*time.Millisecond || narrow < 3500 || wide < 17_000 {
			t.Error("want at most 130 ms more delay, and 3,500 and 17,000 bytes a second")
		}
	}
}

func TestSenderOfTwelveMegabytesIsHeldBackWhileSnapshotsFlow(t *testing.T) {
	const total, piece = 12_000_000, 100_000
	n := newNetwork(t, 1, transport.ServerConfig{})
	p := n.join("rtt=100ms,rate=1mbit,queue=1s", transport.ClientConfig{Config: transport.Config{MaxMessage: piece}})
	ch, data, busy, ticks, snapshots := transport.Reliable(0), make([]byte, piece), 0, 0, 0
	n.await("the transfer", 3*time.Minute, func() bool {
		sent := p.remote.Progress(ch)
		if sent.Queued < total && errors.Is(p.remote.Send(ch, data), transport.ErrBusy) {
			busy++
		}
		if sent.Queued-sent.Acknowledged > piece+2<<20 {
			t.Fatalf("the sender holds %+v", sent)
		}
		n.send(p.remote, transport.Unreliable(0), snapshot)
		for m, ok := p.Conn().Receive(); ok; m, ok = p.Conn().Receive() {
			if m.Channel != ch {
				snapshots++
			}
		}
		ticks++
		return sent.Acknowledged == total
	})
	if busy == 0 || snapshots < ticks-10 {
		t.Fatalf("Send was busy %d times, and %d of %d snapshots came", busy, snapshots, ticks)
	}
}
