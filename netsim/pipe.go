package netsim

import (
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// A reordered packet is held for longer than a tick, so that another passes it.
const shortestHold, longestHold = 20 * time.Millisecond, 60 * time.Millisecond

// Path is one player's link, in both directions. It holds up to 65,536 packets of up to 1,500 bytes, and drops any
// more. Once it has carried its peak load it allocates nothing. One goroutine uses it at a time.
type Path struct {
	// Up leads from the client to the server, and Down back. Traffic in one has no effect on the other's luck.
	Up, Down *Pipe
}

// NewPath returns an empty path whose luck is decided by seed.
func NewPath(c Conditions, seed uint64) *Path { return newPath(c, seed, new(buffers)) }

func newPath(c Conditions, seed uint64, b *buffers) *Path {
	seeds := rand.NewPCG(seed, 0)
	pipe := func(d Direction) *Pipe {
		return &Pipe{direction: d, random: rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64())), buffers: b}
	}
	return &Path{Up: pipe(c.Up), Down: pipe(c.Down)}
}

// Set changes the conditions for the packets that are sent from now on.
func (p *Path) Set(c Conditions) { p.Up.direction, p.Down.direction = c.Up, c.Down }

// Pipe is one direction of a [Path].
type Pipe struct {
	direction Direction
	random    *rand.Rand
	buffers   *buffers
	flying    arrivals
	doomed    int
}

// Send copies a packet into the pipe at the time packet.At.
func (p *Pipe) Send(packet transport.Packet) {
	if p.doomed > 0 {
		p.doomed--
		return
	}
	if p.chance(p.direction.Loss) {
		return
	}
	p.launch(packet)
	if p.chance(p.direction.Duplicate) {
		p.launch(packet)
	}
}

func (p *Pipe) launch(packet transport.Packet) {
	data, ok := p.buffers.copyOf(packet.Data)
	if !ok {
		return
	}
	packet.Data, packet.At = data, packet.At.Add(p.delay())
	p.flying.push(packet)
}

func (p *Pipe) delay() time.Duration {
	mean, jitter := min(max(p.direction.Delay, 0), MaxDelay), min(max(p.direction.Jitter, 0), MaxDelay)
	delay := max(p.between(mean-jitter, mean+jitter), 0)
	if p.chance(p.direction.Reorder) {
		delay += p.between(shortestHold, longestHold)
	}
	return delay
}

func (p *Pipe) chance(share float64) bool { return p.random.Float64() < share }

func (p *Pipe) between(lo, hi time.Duration) time.Duration {
	return lo + time.Duration(p.random.Int64N(int64(hi-lo)+1))
}

// Receive hands deliver the packets that have arrived by now, in order of arrival, each with that time in At.
// Deliver may send on this pipe or any other.
func (p *Pipe) Receive(now time.Time, deliver func(transport.Packet)) {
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
