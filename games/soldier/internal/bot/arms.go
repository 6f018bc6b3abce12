package bot

import (
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

const (
	// blastMargin is how many radii away a bot wants its own explosions.
	blastMargin = 1.3
	// stabReach and chargeReach are how near an enemy must be for a stab, and for a dash with the knife out.
	stabReach, chargeReach = 26, 130
	// longWait is the ticks without a shot that are worth a change of weapon.
	longWait = 60
)

// reach is how far a weapon is worth firing.
func reach(id rules.WeaponID) float64 {
	if id == rules.Knife {
		return stabReach
	}
	w := &rules.Weapons[id]
	return min(w.Speed*28/(1+w.Spread/2), sightX)
}

// equip asks for the bot's favourite weapons, one a tick.
func (t *turn) equip(in *rules.Input) {
	switch wanted := t.self.Wanted; {
	case wanted.Primary != t.Favourite.Primary:
		in.Choose = uint8(t.Favourite.Primary) + 1
	case wanted.Knife != t.Favourite.Knife:
		in.Choose = uint8(t.Favourite.Secondary()) + 1
	}
}

func (t *turn) holdsSecondary() bool { return t.self.Weapon >= rules.Primaries }

func (t *turn) draw(in *rules.Input, secondary bool) { in.Swap = secondary != t.holdsSecondary() }

// needsSecondary reports whether the primary is no use against an enemy this near, and the other weapon is. It leans
// toward the one in hand, since a swap takes time.
func (t *turn) needsSecondary(distance float64) bool {
	s, primary := &t.self, t.self.Carried.Primary
	waiting := max(s.Ready, s.Reloaded) > t.now+longWait
	if t.holdsSecondary() {
		waiting, distance = s.Ammo[primary] == 0 || s.OtherReady > t.now+longWait/2, distance/1.5
	}
	useful := distance < chargeReach
	if !s.Carried.Knife {
		useful = distance < reach(rules.Sidearm)*0.6 && s.Ammo[rules.Sidearm] > 0
	}
	return useful && (waiting || distance < rules.Weapons[primary].Blast*blastMargin)
}
