package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

const (
	// outOfBounds is how far a soldier may stray from the map's box.
	outOfBounds = 200
	// Terrain that hurts or heals does so once in this many ticks.
	terrainInterval = 10
)

// Cause is what did harm: a [WeaponID], or one of these.
type Cause uint8

// The causes that are not in the weapon table.
const (
	ByGrenade Cause = weaponCount + iota
	ByTerrain
	ByFall
)

func (c *Cause) describe(f *riposte.Fields) { riposte.Int(f, c, 0, ByFall) }

// String names the cause for the kill feed.
func (c Cause) String() string {
	switch c {
	case ByGrenade:
		return "grenade"
	case ByTerrain:
		return "terrain"
	case ByFall:
		return "fall"
	}
	return Weapons[c].Name
}

// Hit is the event of one player's weapon hurting another player.
type Hit struct {
	Shooter, Victim riposte.PlayerID
	Pos             geom.Vec2
	Damage          int
	Head            bool
	Shot            riposte.ID // the bullet that struck, or 0 for a blast; on the authority only
}

// Describe lists the fields for Riposte.
func (h *Hit) Describe(f *riposte.Fields) {
	riposte.Who(f, &h.Shooter)
	riposte.Who(f, &h.Victim)
	riposte.Vec2(f, &h.Pos, -extent, extent, 1)
	riposte.Int(f, &h.Damage, 0, MaxHealth)
	riposte.Bool(f, &h.Head)
	riposte.Ref(f, &h.Shot).AuthorityOnly()
}

// Kill is the event of a death. The killer is 0 for terrain or a fall, and the victim for their own blast.
type Kill struct {
	Killer, Victim riposte.PlayerID
	Cause          Cause
	Pos, Push      geom.Vec2 // the body's position, and the velocity that it is thrown with
	Head           bool
}

// Describe lists the fields for Riposte.
func (k *Kill) Describe(f *riposte.Fields) {
	riposte.Who(f, &k.Killer)
	riposte.Who(f, &k.Victim)
	k.Cause.describe(f)
	riposte.Vec2(f, &k.Pos, -extent, extent, 1)
	riposte.Vec2(f, &k.Push, -maxSpeed, maxSpeed, 1.0/4)
	riposte.Bool(f, &k.Head)
}

// ByEnemy reports whether another player made the kill.
func (k Kill) ByEnemy() bool { return k.Killer != 0 && k.Killer != k.Victim }

type wound struct {
	by, victim riposte.PlayerID
	cause      Cause
	damage     int
	at, push   geom.Vec2
	head       bool
	shot       riposte.ID
	// shoves applies the push to the living too. Bullets do not: each push corrects the victim's prediction.
	shoves bool
}

// hurt is the one way to lose health. Unless another player dealt the wound, it edits only the victim's rows, so
// predict may call it.
func (w *World) hurt(now riposte.Tick, d wound) {
	s := w.Soldiers.Edit(d.victim)
	if !s.Alive() || d.by != 0 && now < s.Shielded {
		return
	}
	kill := Kill{Killer: d.by, Victim: d.victim, Cause: d.cause, Pos: s.Pos, Head: d.head}
	damage := min(d.damage, s.Health)
	s.Health -= damage
	if kill.ByEnemy() {
		w.Hits.Emit(Hit{Shooter: d.by, Victim: d.victim, Pos: d.at, Damage: damage, Head: d.head, Shot: d.shot})
	}
	if s.Alive() {
		if d.shoves {
			s.push(d.push)
		}
		return
	}
	kill.Push = capSpeed(s.Vel.Add(d.push))
	w.Kills.Emit(kill)
	s.withdraw(now + respawnTime)
	count(&w.Scores.Edit(d.victim).Deaths)
	if kill.ByEnemy() {
		count(&w.Scores.Edit(d.by).Kills)
		if w.Round.Get().Mode == TeamMatch {
			count(&w.Round.Edit().Points[w.teamOf(d.by)])
		}
	}
}

func sufferTerrain(p *prediction, s *Soldier, touched Touched) {
	d := wound{victim: p.Player, cause: ByTerrain}
	switch {
	case outside(p.World.Map.Get(), s.Pos):
		d.cause, d.damage = ByFall, MaxHealth
	case touched.Has(arena.Explodes):
		p.World.Blasts.Emit(Blast{Pos: s.Pos, Cause: ByTerrain})
		d.damage, d.push = MaxHealth, geom.V2(0, -blastPush)
	case touched.Kills():
		d.damage = MaxHealth
	case p.Tick%terrainInterval != 0:
	case touched.Has(arena.Lava):
		d.damage = 15
	case touched.Has(arena.Hurts), s.Carrying && touched.Has(arena.HurtsCarriers):
		d.damage = 5
	case touched.Has(arena.Heals):
		s.Health = min(s.Health+2, MaxHealth)
	}
	if d.damage > 0 {
		p.World.hurt(p.Tick, d)
	}
}

// outside reports whether p has left the map for good. The sky is open, up to where positions end.
func outside(m *arena.Map, p geom.Vec2) bool {
	return p.Y > m.Max.Y+outOfBounds || p.Y < -arena.MaxCoord-outOfBounds ||
		p.X < m.Min.X-outOfBounds || p.X > m.Max.X+outOfBounds
}
