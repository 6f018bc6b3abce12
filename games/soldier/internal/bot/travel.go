package bot

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// A bot that stays within stuckRadius for stuckTime, with a full tank and nobody to shoot at, is stuck.
const stuckRadius, stuckTime = 40, 75

// grabRange is how far from the last spot of a route a bot still reaches for what it came for.
const grabRange = 80

// move decides the keys that move the soldier.
func (t *turn) move(enemy rules.Soldier, seen bool) rules.Input {
	if t.now < t.Landed {
		if in, flying := t.graph.Fly(t.Link, &t.Leg, &t.self); flying {
			return in
		}
		t.Landed = 0
	}
	if t.now >= t.Rethink {
		t.plan()
	}
	fighting := seen && !t.Urgent && enemy.Pos.Dist(t.self.Pos) < reach(t.self.Weapon)*0.6
	t.noticeStuck(fighting)
	in, lie := t.step(enemy, seen, fighting)
	if t.now >= t.Landed { // a flight that has just begun sees to its own stance
		in.Prone = lie != (t.self.Stance == rules.Prone)
	}
	return in
}

// step decides the keys outside a flight, and whether to be lying down.
func (t *turn) step(enemy rules.Soldier, seen, fighting bool) (in rules.Input, lie bool) {
	at := t.graph.Locate(t.self.Pos)
	switch {
	case t.now < t.Flail:
		return t.flail(), false
	case t.Urgent && t.Mark.Dist(t.self.Pos) < grabRange && t.graph.Landing(t.self.Pos) == t.Goal:
		return t.grab(), false
	case !t.self.Grounded:
		return t.glide(), false
	case at == nav.None:
		in = t.graph.Alight(&t.self)
		in.Jump, in.Jet = true, false
		return in, false
	}
	if away := t.awayFromGrenade(); away != 0 && t.graph.Walks(at, away*footing) {
		return heading(away), false
	}
	if dx := enemy.Pos.X - t.self.Pos.X; seen && t.self.Weapon == rules.Knife && !t.Urgent && t.graph.Walks(at, dx) {
		return heading(dx), false
	}
	if fighting {
		return t.dodge(at, enemy)
	}
	return t.travel(at), false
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
	in.Crouch = t.Flail%2 == 0
	if !in.Crouch {
		in.Jump, in.Jet = true, t.self.Fuel >= 1
	}
	return in
}

// travel follows the route to the goal.
func (t *turn) travel(at nav.Spot) rules.Input {
	if t.Goal == nav.None {
		return rules.Input{Crouch: true}
	}
	link := t.graph.Next(at, t.Goal)
	if link == nav.None {
		return t.arrive(at)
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

// arrive ends a route. If that is short of the goal there is no way there, and the bot tries from somewhere else.
func (t *turn) arrive(at nav.Spot) rules.Input {
	t.Flank = nav.None
	if at != t.Goal {
		t.roam()
	} else if !t.Urgent {
		t.Goal, t.Rethink = nav.None, t.after(10, 40)
	}
	return nav.Steer(&t.self, t.graph.Pos(at).X)
}

// grab goes straight for the mark, which may be perched where there is no spot.
func (t *turn) grab() rules.Input {
	in := heading(t.Mark.X - t.self.Pos.X)
	if t.Mark.Y < t.self.Pos.Y-rules.FlagReach {
		in.Jump, in.Jet = true, !t.self.Grounded && t.self.Fuel >= 1
	}
	return in
}

func heading(dx float64) rules.Input { return rules.Input{Left: dx < 0, Right: dx > 0} }
