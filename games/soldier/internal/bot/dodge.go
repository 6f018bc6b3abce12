package bot

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

const (
	// footing and rollRoom are the floor that a bot wants ahead of a run, and of a roll or a leap.
	footing, rollRoom = 24, 110
	// grenadeFear is how near a grenade sends a bot running.
	grenadeFear = 100
	// snipeRange is the distance from which a shot is worth lying down for.
	snipeRange = 220
)

// dodge makes the bot hard to hit without leaving its floor. It runs to and fro, hops, rolls and soars, and gets down
// to shoot.
func (t *turn) dodge(at nav.Spot, enemy rules.Soldier) (in rules.Input, lie bool) {
	fresh := t.now >= t.Dodge
	if fresh {
		t.Heading, t.Dodge = float64(t.random.IntN(3)-1), t.after(20, 50)
	}
	if !t.graph.Walks(at, t.Heading*footing) {
		t.Heading = -t.Heading
	}
	if !t.graph.Walks(at, t.Heading*footing) {
		t.Heading = 0
	}
	in = heading(t.Heading)
	if fresh && t.graph.Walks(at, t.Heading*rollRoom) {
		t.flourish(&in)
	}
	still := t.Heading == 0 && !in.Jump
	in.Crouch = still
	return in, still && t.nimble && enemy.Pos.Dist(t.self.Pos) > snipeRange
}

// flourish sometimes begins a dodge with more than a run.
func (t *turn) flourish(in *rules.Input) {
	switch n := t.random.IntN(8); {
	case n < 2:
		in.Jump = true
	case !t.nimble:
	case n == 2:
		in.Roll = t.Heading != 0
	case n == 3 && t.self.Fuel > rules.FuelCapacity(t.terrain)*0.75:
		in.Jump, t.Soar = true, t.after(15, 35)
	}
}

// glide brings the bot down somewhere safe, once it has finished soaring. That may end in a backflip.
func (t *turn) glide() rules.Input {
	in := t.graph.Alight(&t.self)
	in.Jet = in.Jet || t.now < t.Soar
	in.Roll = t.Soar != 0 && t.now == t.Soar && t.oneIn(3)
	return in
}

// awayFromGrenade returns the way to run from a grenade that is about to burst nearby, or 0. A teammate's is no
// danger.
func (t *turn) awayFromGrenade() float64 {
	if !t.nimble {
		return 0
	}
	for id, g := range t.world.Grenades.All() {
		if g.Fuse > t.now+rules.TickRate || g.Pos.Dist(t.self.Pos) > grenadeFear || !t.clearShot(g.Pos) {
			continue
		}
		owner := t.world.Grenades.Owner(id)
		if score, _ := t.world.Scores.Get(owner); owner == t.me || t.self.Team.Opposes(score.Team) {
			return math.Copysign(1, t.self.Pos.X-g.Pos.X)
		}
	}
	return 0
}
