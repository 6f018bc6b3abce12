package front

import (
	"github.com/riposte-net/riposte/games/soldier/internal/hud"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// longestStride is the most ticks between two frames of a replay that is playing. More is a seek.
const longestStride = 2 * rules.TickRate

// recordedLean is how far the view leans the way that a recorded soldier aims.
const recordedLean = 0.3

// retrace takes from a replay's view what a match takes from the clock and the mouse. After a seek or a change of
// player it forgets the bodies, smoke and news that led up to the last frame.
func (f *Front) retrace(v *view) {
	b := &f.battle
	f.ticks = v.Now - b.moment
	if f.ticks < 0 || f.ticks > longestStride || v.Me != b.whose {
		f.ticks, b.hud = 0, hud.HUD{}
		f.scene.Cut(v.Now)
	}
	me, _ := v.World.Soldiers.Get(v.Me)
	b.moment, b.whose, b.aim, b.lean = v.Now, v.Me, me.Aim, geom.Vec2{}
	if me.Alive() {
		b.lean = geom.Polar(me.Aim, recordedLean)
	}
}

// recordedTarget returns a pixel on a recorded soldier's line of fire, since a replay holds no mouse.
func (f *Front) recordedTarget() geom.Vec2 {
	size := f.pen.Size()
	return f.battle.shoulder.Add(geom.Polar(f.battle.aim, stickReach*float64(min(size.X, size.Y))))
}
