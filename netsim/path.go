package netsim

import (
	"math/rand/v2"
	"time"
)

// Path is one player's link, in both directions. It holds up to 96 MiB, which is 65,536 packets of ordinary size, and
// drops any more. Once it has carried its peak load it allocates nothing. One goroutine uses it at a time.
type Path struct {
	// Up leads from the client to the server, and Down back. Traffic in one has no effect on the other's luck.
	Up, Down *Pipe

	started bool
	now     time.Time // the latest time that either pipe has been told, since the first packet
}

// NewPath returns an empty path whose luck is decided by seed.
func NewPath(c Conditions, seed uint64) *Path { return NewNetwork(c, seed).NewPath() }

// Set changes the conditions, as of the latest time that either pipe was given. Packets that are in a queue stay
// there, and leave at the new rate; all else affects only the packets that are sent from now on. A different outage,
// or a trace from another [Load], starts its time now.
func (p *Path) Set(c Conditions) {
	p.Up.set(c.Up.clamped(), p.now)
	p.Down.set(c.Down.clamped(), p.now)
}

func (p *Path) noteSend(at time.Time) {
	if !p.started {
		p.started, p.now = true, at
		p.Up.outageStart, p.Up.traceStart, p.Down.outageStart, p.Down.traceStart = at, at, at, at
	}
	p.now = later(p.now, at)
}

// A Network makes paths that have the same conditions and luck of their own, and that together hold no more than one
// [Path] may. One goroutine uses a network and its paths at a time. Empty a path before letting go of it.
type Network struct {
	conditions Conditions
	nextSeed   uint64
	buffers    buffers
}

// NewNetwork returns a network whose paths have the seeds seed, seed+1 and so on.
func NewNetwork(c Conditions, seed uint64) *Network { return &Network{conditions: c, nextSeed: seed} }

// NewPath returns an empty path.
func (n *Network) NewPath() *Path {
	seeds := rand.NewPCG(n.nextSeed, 0)
	n.nextSeed++
	p := new(Path)
	pipe := func(d Direction) *Pipe {
		random := rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64()))
		return &Pipe{path: p, direction: d.clamped(), random: random, buffers: &n.buffers}
	}
	p.Up, p.Down = pipe(n.conditions.Up), pipe(n.conditions.Down)
	return p
}
