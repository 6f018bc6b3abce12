package bot

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// A bot that stays within stuckRadius for stuckTime, with a full tank and nobody to shoot at, is stuck.
const stuckRadius, stuckTime = 40, 75

// move decides the keys that move the soldier.
func (t *turn) move(enemy rules.Soldier, seen bool) rules.Input {
	if t.now < t.Landed {
		if in, flying := t.graph.Fly(t.Link, &t.Leg, &t.self); flying {
			return in
		}
		t.Landed = 0
	}
	fighting := seen && enemy.Pos.Dist(t.self.Pos) < t.reach()*0.6
	t.noticeStuck(fighting)
	at := t.graph.Locate(t.self.Pos)
	switch {
	case t.now < t.Flail:
		return t.flail()
	case !t.self.Grounded:
		return t.graph.Alight(&t.self)
	case at == nav.None:
		in := t.graph.Alight(&t.self)
		in.Jump, in.Jet = true, false
		return in
	case fighting:
		return t.dodge(at)
	}
	return t.travel(at)
}

func (t *turn) noticeStuck(fighting bool) {
	refuelling := t.self.Grounded && t.self.Fuel < rules.FuelCapacity(t.terrain)
	if fighting || refuelling || t.Goal == nav.None || t.Stuck == 0 || t.self.Pos.Dist(t.Anchor) > stuckRadius {
		t.Anchor, t.Stuck = t.self.Pos, t.now+stuckTime
	}
	if t.now >= t.Stuck {
		t.Flail, t.Heading = t.after(20, 70), float64(2*t.random.IntN(2)-1)
		t.Stuck = t.Flail + stuckTime
		t.roam()
	}
}

func (t *turn) flail() rules.Input {
	in := heading(t.Heading)
	// Every other bout is a crawl, for a way out that is too low to walk through.
	if in.Crouch = t.Flail%2 == 0; !in.Crouch {
		in.Jump, in.Jet = true, t.self.Fuel >= 1
	}
	return in
}

// travel follows the route to the goal.
func (t *turn) travel(at nav.Spot) rules.Input {
	if t.now >= t.Rethink {
		t.hunt()
	}
	if t.Goal == nav.None {
		return rules.Input{Crouch: true}
	}
	link := t.graph.Next(at, t.Goal)
	if link == nav.None {
		t.roam()
		return rules.Input{}
	}
	to, flight := t.graph.Destination(link)
	if !flight {
		return heading(t.graph.Pos(to).X - t.self.Pos.X)
	}
	// It takes off as soon as the flight would succeed, on the run if it can. Until then it lines up and refuels.
	if arriving := math.Abs(t.self.Vel.X) > 1; arriving && t.now%2 == 0 || t.now%8 == 0 {
		if leg, ok := t.graph.CanFly(link, t.self); ok {
			t.Link, t.Leg, t.Landed = link, leg, t.now+nav.MaxFlight
			in, _ := t.graph.Fly(link, &t.Leg, &t.self)
			return in
		}
	}
	return nav.Steer(&t.self, t.graph.Pos(at).X)
}

// hunt heads for an enemy, usually the nearest. Now and then it lies in wait instead, or two bots could chase each
// other round a loop for ever.
func (t *turn) hunt() {
	switch quarry, known := t.quarry(); {
	case !known && t.Goal == nav.None:
		t.roam()
	case !known: // It keeps its course, which is what gets it across a large map, and listens.
		t.Rethink = t.after(20, 40)
	case t.Goal != nav.None && t.oneIn(5):
		t.Goal, t.Rethink = nav.None, t.after(60, 200)
	default:
		t.Goal, t.Rethink = t.graph.Landing(quarry), t.after(90, 180)
	}
}

// quarry returns the place of a near enemy. On a client, none may be in sight or earshot.
func (t *turn) quarry() (quarry geom.Vec2, known bool) {
	least := math.Inf(1)
	for id, s := range t.world.Soldiers.All() {
		if id == t.me || !s.Alive() {
			continue
		}
		if d := s.Pos.Dist(t.self.Pos) * (1 + t.random.Float64()/4); d < least {
			quarry, least = s.Pos, d
		}
	}
	return quarry, !math.IsInf(least, 1)
}

// roam heads somewhere else for a while.
func (t *turn) roam() { t.Goal, t.Rethink = t.graph.Random(t.random), t.after(60, 180) }

// dodge makes the bot hard to hit without leaving its floor: it runs to and fro, hops, and crouches to shoot.
func (t *turn) dodge(at nav.Spot) rules.Input {
	hop := false
	if t.now >= t.Dodge {
		t.Heading, t.Dodge, hop = float64(t.random.IntN(3)-1), t.after(20, 50), t.oneIn(4)
	}
	if !t.graph.Walks(at, t.Heading) {
		t.Heading = -t.Heading
	}
	if !t.graph.Walks(at, t.Heading) {
		t.Heading = 0
	}
	in := heading(t.Heading)
	in.Jump, in.Crouch = hop, t.Heading == 0 && !hop
	return in
}

func heading(dx float64) rules.Input { return rules.Input{Left: dx < 0, Right: dx > 0} }
