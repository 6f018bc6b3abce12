// Package vr carries tracked heads and hands, which an authority cannot compute and can only judge.
//
//	type World struct{ Poses vr.Poses }
//
//	func configure(w *World) { w.Poses.Configure(vr.Config{Clearance: distanceToTheWalls}) }
//	func join(s *Sim, id riposte.PlayerID) { s.World.Poses.Place(id, spawn, 0) }
//	func step(s *Sim) { s.World.Poses.Step(s) } // and then Moves, SeenBy and Offenders
//
//	own := view.World.Poses.Track(view.Me, frameTime, tracked) // in each frame
//	other, ok := view.World.Poses.Drawn(id)
//
// Space is as in WebXR: metres, right-handed, with y up and -z forward. Samples keep their tracker's time from end to
// end, and travel as signals, so they are never resampled to ticks and wait in one buffer only.
package vr

import (
	"cmp"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

// DefaultWalkSpeed is the default of [Config.WalkSpeed].
const DefaultWalkSpeed = 3.0

// Config holds a game's limits, in metres and seconds. Each default leaves room above what real players do.
type Config struct {
	// Clearance returns the distance from a point to the nearest obstacle, which is negative inside one. Include a
	// ceiling, or players can fly. It may read only the level. Without it there are no obstacles.
	Clearance func(geom.Vec3) float64

	// WalkSpeed is the fastest that the stick moves a player.
	WalkSpeed float64
	// HeadSpeed is how much faster a lunge moves their head. A third of it may be kept up. The default is 3.
	HeadSpeed float64
	// HandSpeed is the fastest that a hand keeps moving, relative to the head. The default is 15.
	HandSpeed float64
	// Reach is the furthest that a hand is from the head. The default is 1.3.
	Reach float64
	// Glitch is the longest jump that is put down to the tracker, if it is rare. The default is 0.7.
	Glitch float64
	// MaxFaultTime is how long a player is clamped before they are among the Offenders. The default is 3 seconds.
	MaxFaultTime time.Duration

	// Near is the distance within which players are sent every sample of each other, and SeenBy is compensated. Past it
	// they get 20 a second, 10 past twice as far, and 5 past four times. The default is 6.
	Near float64
	// MaxLag is the furthest that SeenBy looks into the past. The default, and the most, is 500 ms, and a negative one
	// turns compensation off.
	MaxLag time.Duration
}

const maxLag = 500 * time.Millisecond

// Poses is a field of a world that holds every player's head and hands.
type Poses struct {
	line   riposte.Signals
	places riposte.PerPlayer[place]
	latest riposte.PerPlayer[latest]
	court  riposte.Saved[authorityState] // checkpoints hold it under this name
	local  riposte.Scratch[local]
}

// local is what one copy of the world keeps to itself.
type local struct {
	config     Config
	configured bool

	self      self
	others    []other // by seat
	lead      time.Duration
	watchedAt time.Duration

	reader   bitpack.Reader
	writer   bitpack.Writer
	thinned  bitpack.Writer
	received track
}

// Configure must be called from Game.Configure. A limit that is not positive takes its default.
func (p *Poses) Configure(c Config) {
	for limit, usual := range map[*float64]float64{
		&c.WalkSpeed: DefaultWalkSpeed, &c.HeadSpeed: 3, &c.HandSpeed: 15, &c.Reach: 1.3, &c.Glitch: 0.7, &c.Near: 6,
	} {
		if !(*limit > 0) {
			*limit = usual
		}
	}
	c.MaxFaultTime = cmp.Or(max(c.MaxFaultTime, 0), 3*time.Second)
	c.MaxLag = geom.Clamp(cmp.Or(c.MaxLag, maxLag), 0, maxLag)
	l := p.local.Get()
	l.config, l.configured = c, true
	p.line.Configure(riposte.SignalConfig{OnAuthority: p.receiveFromPlayer, OnClient: p.receiveFromAuthority})
}

func (p *Poses) config() *Config {
	l := p.local.Get()
	if !l.configured {
		panic("vr: call Poses.Configure from Game.Configure")
	}
	return &l.config
}

// Now returns the time of this frame, or on the authority of this tick, for a tracker that has no clock of its own.
func (p *Poses) Now() time.Duration { return p.line.Now() }

// place is where the rules last put a player. Each placement begins a new stream of samples.
type place struct {
	Count int64
	Pos   geom.Vec3
	Yaw   float64
	Taken bool // a client has tracked from it, so one that starts now would be out of date
}

const maxPlacements = 1 << 40

func (p *place) Describe(f *riposte.Fields) {
	riposte.Int(f, &p.Count, 0, maxPlacements)
	riposte.Vec3(f, &p.Pos, -extent, extent, 1.0/1024)
	riposte.Angle(f, &p.Yaw, 16)
	riposte.Bool(f, &p.Taken).OwnerOnly()
}

func (p *place) body() Body { return Standing(p.Pos, p.Yaw) }

// latest is the newest judged pose, for whatever records rows and not signals.
type latest struct {
	Poses   [3]Pose
	Tracked bool
}

func (l *latest) Describe(f *riposte.Fields) {
	for i := range l.Poses {
		riposte.Vec3(f, &l.Poses[i].Pos, -extent, extent, 1.0/1024).Lerp().AuthorityOnly()
		riposte.Quat(f, &l.Poses[i].Rot, 11).Lerp().AuthorityOnly()
	}
	riposte.Bool(f, &l.Tracked).Teleports().AuthorityOnly()
}

func (l *latest) body() Body {
	return Body{Head: l.Poses[0], Hands: [2]Hand{{Pose: l.Poses[1]}, {Pose: l.Poses[2]}}}
}
