package setup

import (
	"maps"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// A screen finds a player's hits from nothing but the frames that they were shown: their own bullets, and the others
// where those were drawn. It knows nothing of lags, so it is a witness that lag compensation cannot lead.
type screen struct {
	now           float64
	before, after map[riposte.PlayerID]rules.Soldier // in the last frame, and in this one
	spent         map[riposte.ID]bool                // bullets that have struck, and are drawn until the authority agrees
}

// A sighting is a hit on a shooter's screen.
type sighting struct {
	shooter, victim riposte.PlayerID
	life            uint8 // the victim's
	fired, struck   riposte.Tick
}

func (s *screen) watch(v *riposte.View[rules.World], saw func(riposte.ID, sighting)) {
	if s.spent == nil {
		s.before, s.after = make(map[riposte.PlayerID]rules.Soldier), make(map[riposte.PlayerID]rules.Soldier)
		s.now, s.spent = v.Now, make(map[riposte.ID]bool)
	}
	w := v.World
	s.before, s.after = s.after, s.before
	clear(s.after)
	maps.Insert(s.after, w.Soldiers.All())
	for id, b := range w.Bullets.Owned(v.Me) {
		if s.spent[id] || w.Round.Get().Decided {
			continue
		}
		victim, ok := s.firstStruck(v, b)
		if !ok {
			continue
		}
		s.spent[id] = true
		if struck, target := riposte.Tick(math.Ceil(v.Now)), s.after[victim]; struck >= target.Shielded {
			saw(id, sighting{shooter: v.Me, victim: victim, life: target.Life, fired: b.Born, struck: struck})
		}
	}
	maps.DeleteFunc(s.spent, func(id riposte.ID, _ bool) bool {
		_, drawn := w.Bullets.Get(id)
		return !drawn
	})
	s.now = v.Now
}

// firstStruck returns the enemy whom a bullet met between the last frame and this one.
func (s *screen) firstStruck(v *riposte.View[rules.World], b rules.Bullet) (victim riposte.PlayerID, ok bool) {
	if rules.Weapons[b.Weapon].Blast > 0 {
		b.Flight = math.Floor(b.Flight) // in its last tick a shell is a blast
	}
	first, team := math.Inf(1), s.after[v.Me].Team
	for id, after := range v.World.Soldiers.All() {
		if id == v.Me || !team.Opposes(after.Team) {
			continue
		}
		before, drawn := s.before[id]
		if !drawn {
			before = after
		}
		if strike, hit := b.Strikes(s.now, v.Now, before, after); hit && strike.Share < first {
			victim, first, ok = id, strike.Share, true
		}
	}
	return victim, ok
}
