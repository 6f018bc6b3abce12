//go:build js && wasm

package main

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

const (
	// longestStride keeps a stalled frame from becoming a leap.
	longestStride = 100 * time.Millisecond
	// apart is how long a blade must have touched nothing before it is felt to touch again.
	apart = 150 * time.Millisecond
)

// A player is the page's own, from frame to frame.
type player struct {
	self    Self
	tracked bool
	at      time.Duration

	before  vr.Body       // the last frame's
	swept   bool          // whether the blade really passed from there to here
	touched time.Duration // when it last touched anything
}

func (p *player) track(view *frameView, in In) *Self {
	poses := &view.World.Poses
	if in.Recentred {
		poses.Recentre()
	}
	p.swept = false
	if in.Body != nil {
		p.move(poses, in)
		own := poses.Track(view.Me, in.At, *in.Body)
		p.before, p.swept = p.self.Body, p.tracked && in.Turn == 0 && own.Blink == 0 && !in.Recentred
		p.tracked, p.at = true, in.At
		p.self = Self{
			Body: own.Body, Rig: own.Rig, Blink: own.Blink, Clearance: rules.Clearance(own.Body.Head.Pos),
			Corrections: own.Corrections,
		}
		if faults := own.Faults &^ vr.HandInWall; faults != 0 {
			p.self.Faults = faults.String()
		}
	}
	if !p.tracked {
		return nil
	}
	return &p.self
}

// retrace stands in for track in a replay, where the player's body comes from the view as the others' do.
func (p *player) retrace(view *frameView) *Self {
	drawn, ok := view.World.Poses.Drawn(view.Me)
	if !ok {
		return nil
	}
	p.self = Self{Body: drawn.Body, Clearance: rules.Clearance(drawn.Head.Pos)}
	return &p.self
}

func (p *player) move(poses *vr.Poses, in In) {
	if !p.tracked {
		return
	}
	stick := geom.V3(in.Right, 0, -in.Forward)
	if push := stick.Len(); push > 0 {
		head := p.self.Body.Head
		stride := rules.WalkSpeed * geom.Clamp(in.At-p.at, 0, longestStride).Seconds()
		step := geom.AxisAngle(geom.V3(0, 1, 0), head.Yaw()).Rotate(stick).Scale(stride / max(push, 1))
		poses.Walk(rules.Walk(head.Pos, step))
	}
	if in.Turn != 0 {
		poses.Turn(in.Turn)
	}
}

// appendTouches sweeps the blade as the rules will, so that a contact is felt a round trip before its verdict.
func (p *player) appendTouches(touches []rules.Contact, view *frameView, others []Other) []rules.Contact {
	solid := func(id riposte.PlayerID) bool {
		fighter, _ := view.World.Fighters.Get(id)
		return fighter.Fights(view.Tick)
	}
	if !p.swept || !solid(view.Me) {
		return touches
	}
	for _, other := range others {
		contact := rules.Touch(p.before, p.self.Body, other.Body)
		if contact.Kind == rules.Nothing || !solid(other.ID) {
			continue
		}
		if p.at-p.touched > apart {
			touches = append(touches, contact)
		}
		p.touched = p.at
	}
	return touches
}
