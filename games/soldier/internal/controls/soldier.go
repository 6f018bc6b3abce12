package controls

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// Soldier returns the frame's input, without the aim, given the newest tick that has been predicted. A tap counts as
// held until a tick has seen it, since a fast screen draws several frames to a tick.
func (r *Reader) Soldier(tick riposte.Tick) rules.Input {
	if tick != r.tick {
		r.tick, r.tapped = tick, [actionCount]bool{}
	}
	pressed := func(a Action) bool { return !r.blocked[a] && r.Pressed(a) }
	held := func(a Action) bool {
		r.tapped[a] = r.tapped[a] || pressed(a)
		return r.tapped[a] || !r.blocked[a] && r.Held(a)
	}
	return rules.Input{
		Left: held(Left), Right: held(Right), Jump: held(Jump), Crouch: held(Crouch), Jet: held(Jet), Fire: held(Fire),
		Prone: pressed(Prone), Roll: pressed(Roll), Throw: pressed(Throw), Reload: pressed(Reload), Swap: pressed(Swap),
		Choose: uint8(r.Number()),
	}
}

// Block keeps an action from the soldier in this frame, and until its key is let go, so that the click that closes a
// menu is not also a shot.
func (r *Reader) Block(a Action) { r.blocked[a], r.tapped[a] = true, false }
