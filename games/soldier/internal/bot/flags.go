package bot

import (
	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	// guardEvery makes every nth of a team a guard. The rest raid.
	guardEvery = 4
	// beat is how far from its flag a guard patrols.
	beat = 220
	// alarm is how near its own flag must be, dropped or stolen, to turn a raider from the other.
	alarm = 450
)

// playFlags chooses the goal in capture the flag. It reports false if a client has not been sent the flags yet.
func (t *turn) playFlags() bool {
	ours, ok := t.world.FlagOf(t.self.Team)
	theirs, ok2 := t.world.FlagOf(t.self.Team.Other())
	if !ok || !ok2 {
		return false
	}
	rank, size := t.rank()
	guard, lost := rank%guardEvery == guardEvery-1, t.whereIs(ours, theirs.Home)
	near := lost.Dist(t.self.Pos) < alarm
	switch {
	case t.self.Carrying && ours.AtHome():
		t.head(ours.Home, true)
	case t.self.Carrying && size > 1 && (ours.Carrier != 0 || !near): // it leaves the chase to the others
		t.head(ours.Home, ours.Home.Dist(t.self.Pos) > beat)
	case !ours.AtHome() && (guard || near || theirs.Carrier != 0):
		t.head(lost, ours.Carrier == 0)
	case theirs.Carrier != 0: // an escort
		t.head(t.whereIs(theirs, ours.Home), false)
	case guard:
		t.patrol(ours.Home)
	default:
		t.raid(theirs)
	}
	return true
}

// rank is the bot's place in its team, by seat.
func (t *turn) rank() (rank, size int) {
	for id, score := range t.world.Scores.All() {
		if score.Team != t.self.Team {
			continue
		}
		size++
		if id.Seat() < t.me.Seat() {
			rank++
		}
	}
	return rank, size
}

// whereIs returns where a flag is, or else, if its carrier is out of a client's sight, where they must be bound.
func (t *turn) whereIs(flag rules.Flag, bound geom.Vec2) geom.Vec2 {
	if flag.Carrier == 0 {
		return flag.Pos
	}
	if carrier, ok := t.world.Soldiers.Get(flag.Carrier); ok {
		return carrier.Pos
	}
	return bound
}

func (t *turn) patrol(home geom.Vec2) {
	post := home.Add(geom.V2(t.random.Float64()-0.5, t.random.Float64()/2-0.5).Scale(2 * beat))
	t.Goal, t.Urgent, t.Rethink = t.graph.Landing(post), false, t.after(60, 120)
}

// raid goes for the enemy's flag, by way of the bot's flank until it is level with that.
func (t *turn) raid(flag rules.Flag) {
	left := flag.Pos.Dist(t.self.Pos)
	if t.Flank != nav.None && (!flag.AtHome() || left < flag.Pos.Dist(t.graph.Pos(t.Flank))+beat/2) {
		t.Flank = nav.None
	}
	if t.Flank == nav.None {
		t.head(flag.Pos, true)
	} else {
		t.head(t.graph.Pos(t.Flank), false)
	}
}

// chooseFlank picks a spot about midway between the flags, so that raids do not all take the shortest way.
func (t *turn) chooseFlank() nav.Spot {
	red, ok := t.world.FlagOf(rules.Red)
	blue, ok2 := t.world.FlagOf(rules.Blue)
	if !ok || !ok2 || t.self.Carrying {
		return nav.None
	}
	for range 8 {
		if s := t.graph.Random(t.random); s != nav.None {
			p := t.graph.Pos(s)
			if max(p.Dist(red.Home), p.Dist(blue.Home)) < red.Home.Dist(blue.Home)*0.65 {
				return s
			}
		}
	}
	return nav.None
}
