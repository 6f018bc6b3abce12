package front

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/geom"
)

// director points a spectator's camera: at a player, until the spectator steers it away.
type director struct {
	following riposte.PlayerID
	roaming   bool
}

// direct obeys the keys and the trigger only if each is free.
func (d *director) direct(v *view, keys *controls.Reader, free, trigger bool) (follow riposte.PlayerID, roam geom.Vec2) {
	if free {
		roam.X = float64(controls.Axis(keys.Held, controls.Left, controls.Right))
		roam.Y = float64(controls.Axis(keys.Held, controls.Jump, controls.Crouch))
	}
	_, present := v.Player(d.following)
	switch {
	case roam != geom.Vec2{}:
		d.roaming = true
	case free && trigger && keys.Pressed(controls.Fire), !present && !d.roaming:
		d.following, d.roaming = after(v, d.following), false
	}
	if d.roaming {
		return 0, roam
	}
	return d.following, roam
}

// after returns the player in the next seat that is taken, going round.
func after(v *view, id riposte.PlayerID) (first riposte.PlayerID) {
	for p := range v.Players() {
		if id == 0 || p.ID.Seat() > id.Seat() {
			return p.ID
		}
		if first == 0 {
			first = p.ID
		}
	}
	return first
}
