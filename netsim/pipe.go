package netsim

import (
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

// A reordered packet is held for longer than a tick, so that another passes it.
const shortestHold, longestHold = 20 * time.Millisecond, 60 * time.Millisecond

// Pipe is one direction of a [Path].
type Pipe struct {
	path      *Path
	direction Direction // clamped
	random    *rand.Rand
	buffers   *buffers
	flying    arrivals

	bottleneck              bottleneck
	outageStart, traceStart time.Time
	lostLast                bool
	doomed                  int
	privateDrops            // for the proxy
}

type privateDrops = private.Field[drops]

// drops counts the packets that a pipe has dropped, by cause.
type drops struct {
	// Loss is those lost by chance, or to [Pipe.DropNext].
	Loss int64
	// Outage is those sent during one.
	Outage int64
	// MTU is those that were too large.
	MTU int64
	// Queue is those that found the queue, or the whole path, full.
	Queue int64
}

// Send copies a packet into the pipe at the time packet.At.
func (p *Pipe) Send(packet transport.Packet) {
	p.path.noteSend(packet.At)
	switch d := &p.direction; {
	case p.doomed > 0:
		p.doomed--
		private.Edit(p).Loss++
	case len(packet.Data)+headerBytes > d.MTU:
		private.Edit(p).MTU++
	case d.outage.covers(packet.At.Sub(p.outageStart)):
		private.Edit(p).Outage++
	case p.lose():
		private.Edit(p).Loss++
	default:
		p.launch(packet)
		if p.chance(d.Duplicate) {
			p.launch(packet)
		}
	}
}

func (p *Pipe) lose() bool {
	p.lostLast = p.chance(p.direction.lossChance(p.lostLast))
	return p.lostLast
}

func (p *Pipe) launch(packet transport.Packet) {
	booked, wait := p.bottleneck.book(&p.direction, p.traceStart, packet.At, wireBits(packet.Data))
	fits := wait <= p.direction.Queue
	if fits {
		packet.Data, fits = p.buffers.copyOf(packet.Data)
	}
	if !fits {
		private.Edit(p).Queue++
		return
	}
	p.bottleneck = booked
	packet.At = booked.freeAt.Add(p.delay(packet.At))
	p.flying.push(packet, booked.freeAt)
}

func (p *Pipe) delay(sent time.Time) time.Duration {
	d := &p.direction
	mean := d.Delay + d.trace.delay(sent.Sub(p.traceStart))
	delay := max(p.between(mean-d.Jitter, mean+d.Jitter), 0)
	if p.chance(d.Reorder) {
		delay += p.between(shortestHold, longestHold)
	}
	return delay
}

func (p *Pipe) set(d Direction, now time.Time) {
	old := p.direction
	p.direction = d
	if d.outage != old.outage {
		p.outageStart = now
	}
	if d.trace != old.trace {
		p.traceStart = now
	} else if d.Rate == old.Rate || d.trace.limitsCapacity() {
		return
	}
	p.bottleneck = bottleneck{}
	p.flying.reschedule(func(a *arrival) {
		if !a.leaves.After(now) {
			return
		}
		bits := unsentBits(&old, wireBits(a.Data), a.leaves.Sub(now))
		p.bottleneck, _ = p.bottleneck.book(&p.direction, p.traceStart, now, bits)
		a.At, a.leaves = p.bottleneck.freeAt.Add(a.At.Sub(a.leaves)), p.bottleneck.freeAt
	})
}

func (p *Pipe) chance(share float64) bool { return p.random.Float64() < share }

func (p *Pipe) between(lo, hi time.Duration) time.Duration {
	return lo + time.Duration(p.random.Int64N(int64(hi-lo)+1))
}

// Receive hands deliver the packets that have arrived by now, in order of arrival, each with that time in At.
// Deliver may send on this pipe or any other.
func (p *Pipe) Receive(now time.Time, deliver func(transport.Packet)) {
	p.path.now = later(p.path.now, now)
	// The count ends the loop even if deliver echoes into a pipe that has no delay.
	for range len(p.flying.heap) {
		if at, ok := p.Next(); !ok || at.After(now) {
			return
		}
		packet := p.flying.pop()
		deliver(packet)
		p.buffers.release(packet.Data)
	}
}

// Next returns when the next packet arrives, or false if the pipe is empty.
func (p *Pipe) Next() (time.Time, bool) {
	if p.empty() {
		return time.Time{}, false
	}
	return p.flying.heap[0].At, true
}

func (p *Pipe) empty() bool { return len(p.flying.heap) == 0 }

// DropNext loses the next n packets that are sent, whatever the conditions. It replaces any earlier count.
func (p *Pipe) DropNext(n int) { p.doomed = n }
