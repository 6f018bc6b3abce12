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
func NewPath(c Conditions, seed uint64) *Path { return newNetwork(c, seed).newPath() }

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

// NewPaths returns a function that makes paths with the seeds seed, seed+1 and so on, which together hold no more than
// one may. One goroutine uses it and its paths at a time. Empty a path before letting go of it.
func NewPaths(c Conditions, seed uint64) func() *Path { return newNetwork(c, seed).newPath }

// A network is what those paths share.
type network struct {
	conditions Conditions
	nextSeed   uint64
	buffers    buffers
}

func newNetwork(c Conditions, seed uint64) *network { return &network{conditions: c, nextSeed: seed} }

func (n *network) newPath() *Path {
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
