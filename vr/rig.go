package vr

import (
	"math"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// rigState is the state of a player who has a tracker.
type rigState struct {
	rig     Rig
	ease    geom.Vec3 // from the rig to where it is shown
	easedAt time.Duration
	tracked Body // the last good one, in the tracker's space

	frames    int  // how many have had a head, up to 2
	lost      bool // the last one had none
	misplaced bool // the rig has yet to follow a placement
	recentred bool // or a change of the tracker's space
}

const (
	// Being slid about is what makes people ill, so a correction is slow, and one that would take long is a blink.
	maxEase                    = 0.5 // metres
	minEaseSpeed, maxEaseSpeed = 0.05, 1.0
	easeTime                   = 0.1 // seconds

	smoothTurn = 0.1 // radians: a larger turn in one frame is a snap
)

// Track takes this frame's poses, in the tracker's space with the floor at y = 0, and the time that they are for, on
// any steady clock. It returns what to draw. A pose with a NaN, an infinity or a zero quaternion is lost, and the last
// good one is held. Call it once in every frame, after Walk and Turn.
func (p *Poses) Track(me riposte.PlayerID, at time.Duration, tracked Body) Own {
	if p.line.OnAuthority() {
		p.Submit(me, at, tracked) // a bot has no rig
		return p.Mine(me)
	}
	placed, s, now := p.follow(me), &p.local.Get().self, p.Now()
	s.observe(tracked, p.config().Glitch)
	switch head := s.body.Head; {
	case s.misplaced:
		s.rig = rigFor(s.tracked.Head, s.place.Pos, s.place.Yaw)
	case s.recentred:
		s.rig = rigFor(s.tracked.Head, geom.V3(head.Pos.X, s.rig.Pos.Y, head.Pos.Z), head.Yaw())
		s.cuts++
	}
	s.body, s.misplaced, s.recentred = s.rig.Apply(s.tracked), false, false
	if placed && (s.frames != 1 || s.lost) {
		p.take(at)
	}

	speed := geom.Clamp(s.ease.Len()/easeTime, minEaseSpeed, maxEaseSpeed)
	s.ease, s.easedAt = s.ease.Sub(shortened(s.ease, speed*(now-s.easedAt).Seconds())), now
	own := s.own(now, placed)
	own.Body, own.Rig.Pos = own.Body.moved(s.ease), own.Rig.Pos.Add(s.ease)
	return own
}

// observe takes in a frame. A tracker's first may be anywhere, and so may its first after losing the head.
func (r *rigState) observe(tracked Body, glitch float64) {
	if r.frames == 0 && !r.lost {
		r.tracked = Standing(geom.Vec3{}, 0)
	}
	found := tracked.Head.usable()
	if found && (r.frames < 2 || r.lost && tracked.Head.Pos.Dist(r.tracked.Head.Pos) > glitch) {
		r.frames, r.recentred = min(r.frames+1, 2), true
	}
	r.tracked, r.lost = tracked.repaired(r.tracked), !found
}

// Walk moves the rig by a step in world space, sliding along obstacles. Keep it within Config.WalkSpeed.
func (p *Poses) Walk(step geom.Vec3) {
	c, s := p.config(), &p.local.Get().self
	if length := step.Len(); !(length > 0 && length <= extent) {
		return
	}
	head, radius := s.body.Head.Pos, bodyRadius
	if c.Clearance != nil { // someone who has leaned closer is not thrown back
		radius = geom.Clamp(c.Clearance(head), headRadius, bodyRadius)
	}
	went := c.slide(head, head.Add(step), radius).Sub(head)
	if step.Y == 0 {
		went.Y = 0
	}
	s.rig.Pos, s.body = s.rig.Pos.Add(went), s.body.moved(went)
}

// Turn turns the rig to the left about the player's head. A snap turn is declared to the authority, which takes up to
// eight a second, and no blade is swept through it.
func (p *Poses) Turn(angle float64) {
	s := &p.local.Get().self
	if size := math.Abs(angle); !(size > 0 && size <= math.MaxFloat32) {
		return
	} else if size > smoothTurn {
		s.cuts++
	}
	head, turn := s.body.Head.Pos, yawed(angle)
	s.rig = Rig{head.Add(turn.Rotate(s.rig.Pos.Sub(head))), geom.WrapAngle(s.rig.Yaw + angle)}
	s.body = Rig{head, angle}.Apply(s.body.moved(head.Scale(-1)))
}

// Recentre says that the tracker's space has changed, as at WebXR's reset event or when a headset takes over from a
// mouse. The next Track keeps the player where they were in the world, facing the same way.
func (p *Poses) Recentre() { p.local.Get().self.recentred = true }
