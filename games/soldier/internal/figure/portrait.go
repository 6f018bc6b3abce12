package figure

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// Portrait is a soldier who stands in a menu. The zero value is ready.
type Portrait struct {
	gait     Gait
	weapon   rules.WeaponID
	wardrobe Wardrobe
}

// Draw draws the soldier some ticks after the last time, with their feet at the origin of m. They are 22 units tall.
func (p *Portrait) Draw(
	pen *paint.Pen, m paint.Matrix, id riposte.PlayerID, team rules.Team, weapon rules.WeaponID, aim, ticks float64,
) {
	if weapon != p.weapon {
		p.weapon = weapon
		p.gait.Raise()
	}
	pose := p.gait.Advance(&rules.Soldier{Aim: aim, Grounded: true, Weapon: weapon}, nil, ticks)
	pose.Draw(pen, m, p.wardrobe.Uniform(id, team), 1)
}
