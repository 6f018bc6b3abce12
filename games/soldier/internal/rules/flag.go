package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

const (
	// FlagReach is how near a soldier's chest must come to the foot of a flag, or to a pickup.
	FlagReach = 24
	// flagReturnTime is how long a dropped flag lies before it goes home by itself.
	flagReturnTime = 25 * TickRate
	flagFallSpeed  = 3
)

// Flag is a team's flag. It is always sent to everyone.
type Flag struct {
	Team Team
	// Pos is the foot of the pole. While the flag is carried it stays where it was taken: draw it on the carrier.
	Pos, Home geom.Vec2
	Carrier   riposte.PlayerID
	Returns   riposte.Tick // when a dropped flag goes home, or 0
	Last      geom.Vec2    // where the carrier last was; on the authority only
}

// Describe lists the fields for Riposte.
func (g *Flag) Describe(f *riposte.Fields) {
	g.Team.describe(f)
	riposte.Vec2(f, &g.Pos, -extent, extent, positionStep)
	riposte.Vec2(f, &g.Home, -extent, extent, positionStep)
	riposte.Who(f, &g.Carrier)
	riposte.Stamp(f, &g.Returns)
	riposte.Vec2(f, &g.Last, -extent, extent, positionStep).AuthorityOnly()
}

// AtHome reports whether the flag stands at its base.
func (g Flag) AtHome() bool { return g.Carrier == 0 && g.Returns == 0 }

func (g *Flag) goHome() { g.Pos, g.Carrier, g.Returns = g.Home, 0, 0 }

// Deed is something that happens to a flag.
type Deed uint8

// The deeds.
const (
	Taken Deed = iota
	Dropped
	Returned
	Captured
)

// FlagNews is the event of a deed. By is 0 when a flag returns by itself.
type FlagNews struct {
	Flag Team // whose flag it is
	By   riposte.PlayerID
	What Deed
}

// Describe lists the fields for Riposte.
func (n *FlagNews) Describe(f *riposte.Fields) {
	n.Flag.describe(f)
	riposte.Who(f, &n.By)
	riposte.Int(f, &n.What, Taken, Captured)
}

// FlagOf returns a team's flag, if the mode has flags.
func (w *World) FlagOf(team Team) (Flag, bool) {
	for _, flag := range w.Flags.All() {
		if flag.Team == team {
			return flag, true
		}
	}
	return Flag{}, false
}

func (w *World) placeFlags() {
	for id := range w.Flags.All() {
		w.Flags.Remove(id)
	}
	if w.Round.Get().Mode != CaptureTheFlag {
		return
	}
	for team := Red; team <= Blue; team++ {
		home := base(w.Map.Get(), team)
		w.Flags.Spawn(Flag{Team: team, Pos: home, Home: home})
	}
}

// base is where a team's flag stands. On a map that does not say, it is the team's start farthest from the other's.
func base(m *arena.Map, team Team) geom.Vec2 {
	for _, item := range m.Items {
		if item.Kind == arena.Flag1+arena.SpawnKind(team-Red) {
			return item.Pos
		}
	}
	enemy := m.Starts[team.Other().start(m.Starts, 0)].Pos
	farthest := enemy
	for n := range m.Starts {
		if at := m.Starts[team.start(m.Starts, n)].Pos; at.Dist(enemy) > farthest.Dist(enemy) {
			farthest = at
		}
	}
	ground, _ := m.Below(arena.Standing, farthest)
	return ground.Pos
}

func moveFlags(s *sim) {
	w := s.World
	for id, flag := range w.Flags.All() {
		was := flag
		if flag.Carrier != 0 {
			flag.follow(s)
		} else {
			flag.lie(s)
		}
		if flag != was {
			*w.Flags.Edit(id) = flag
		}
	}
}

// follow drops the flag if its carrier is out of play, and scores if they have brought it to their own.
func (g *Flag) follow(s *sim) {
	w, by := s.World, g.Carrier
	carrier, _ := w.Soldiers.Get(by)
	if !carrier.Carrying {
		g.Pos, g.Carrier, g.Returns = g.Last, 0, s.Tick+flagReturnTime
		w.FlagNews.Emit(FlagNews{g.Team, by, Dropped})
		return
	}
	g.Last = carrier.Chest()
	own, _ := w.FlagOf(carrier.Team)
	if own.AtHome() && !w.Round.Get().Decided && carrier.reaches(w.Map.Get(), own.Home) {
		g.goHome()
		w.Soldiers.Edit(by).Carrying = false
		count(&w.Scores.Edit(by).Captures)
		count(&w.Round.Edit().Points[carrier.Team])
		w.FlagNews.Emit(FlagNews{g.Team, by, Captured})
	}
}

// lie lets a flag that nobody holds fall, go home, or be taken.
func (g *Flag) lie(s *sim) {
	w := s.World
	if !g.AtHome() && (s.Tick >= g.Returns || !g.fall(w.Map.Get())) {
		g.goHome()
		w.FlagNews.Emit(FlagNews{g.Team, 0, Returned})
	}
	for id, soldier := range w.Soldiers.All() {
		switch {
		case !soldier.reaches(w.Map.Get(), g.Pos) || w.Round.Get().Decided:
		case soldier.Team != g.Team:
			g.Carrier, g.Returns, g.Last = id, 0, soldier.Chest()
			taker := w.Soldiers.Edit(id)
			taker.Carrying = true
			taker.attack(s.Tick)
			w.FlagNews.Emit(FlagNews{g.Team, id, Taken})
			return
		case !g.AtHome():
			g.goHome()
			w.FlagNews.Emit(FlagNews{g.Team, id, Returned})
		}
	}
}

// fall moves the flag down, and reports whether it is still where someone could fetch it.
func (g *Flag) fall(m *arena.Map) bool {
	c, landed := m.Sweep(arena.Flag, g.Pos, geom.V2(0, flagFallSpeed))
	if c.Pos.Y > g.Pos.Y+positionStep {
		g.Pos = c.Pos
	}
	return !outside(m, g.Pos) && (!landed || !c.Kind.Kills())
}

// reaches reports whether the soldier can pick up a thing that stands at a point.
func (s *Soldier) reaches(m *arena.Map, at geom.Vec2) bool {
	return s.Alive() && s.Chest().Dist(at) <= FlagReach && m.Clear(arena.Flag, s.Chest(), at.Sub(geom.V2(0, 2)))
}
