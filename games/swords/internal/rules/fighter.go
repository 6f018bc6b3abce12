package rules

import (
	"github.com/riposte-net/riposte"
)

const (
	// MaxHealth is what everyone starts a round with.
	MaxHealth = 100
	// FoulDamage leaves time to heed a foul, since a controller that was put down is out of reach too.
	FoulDamage = 35

	shieldTime = 2 * TickRate
	maxCount   = 9999
)

// Fighter is what everyone knows of a player besides their pose.
type Fighter struct {
	// Health is 0 for the fallen, who walk and talk as ghosts until the next round.
	Health int
	// Wins counts rounds and Kills opponents, in this match.
	Wins, Kills int

	// Each of these is the tick at which a condition ends.

	Shielded riposte.Tick // has joined a round under way, and neither wounds nor is wounded
	Spent    riposte.Tick // has struck, and cannot wound
	Stopped  riposte.Tick // was parried, and cannot wound
	Riposte  riposte.Tick // has parried, and wounds more deeply
}

// Describe lists the fields for Riposte.
func (f *Fighter) Describe(fields *riposte.Fields) {
	riposte.Int(fields, &f.Health, 0, MaxHealth)
	riposte.Int(fields, &f.Wins, 0, maxCount)
	riposte.Int(fields, &f.Kills, 0, maxCount)
	riposte.Stamp(fields, &f.Shielded)
	riposte.Stamp(fields, &f.Spent)
	riposte.Stamp(fields, &f.Stopped)
	riposte.Stamp(fields, &f.Riposte)
}

// Fights reports whether the player's blade and body are solid.
func (f Fighter) Fights(now riposte.Tick) bool { return f.Health > 0 && now >= f.Shielded }

// Ready reports whether the player's blade can wound.
func (f Fighter) Ready(now riposte.Tick) bool {
	return f.Fights(now) && now >= max(f.Spent, f.Stopped)
}

// Foul is a penalty for poses that had to be corrected for seconds on end.
type Foul struct {
	Player riposte.PlayerID
	Faults string
}

// Describe lists the fields for Riposte.
func (f *Foul) Describe(fields *riposte.Fields) {
	riposte.Who(fields, &f.Player)
	riposte.String(fields, &f.Faults, 120)
}

// join gives a latecomer the health of the weakest who still stands, so that coming back is never a way to heal.
func join(s *sim, id riposte.PlayerID) {
	w := s.World
	newcomer := Fighter{Health: MaxHealth}
	if w.Round.Get().Phase == Fighting {
		newcomer.Shielded = s.Tick + shieldTime
		for _, other := range w.Fighters.All() {
			if other.Health > 0 {
				newcomer.Health = min(newcomer.Health, other.Health)
			}
		}
	}
	*w.Fighters.Edit(id) = newcomer
	w.sendToStart(id)
}

func (w *World) sendToStart(id riposte.PlayerID) {
	floor, yaw := Start(id)
	w.Poses.Place(id, floor, yaw)
}

// penalise wounds those who keep breaking the limits on poses, and fells those who have lost their connection.
func penalise(s *sim) {
	w := s.World
	fighting := w.Round.Get().Phase == Fighting
	for id, faults := range w.Poses.Offenders() {
		w.Fouls.Emit(Foul{Player: id, Faults: faults.String()})
		if f := w.Fighters.Edit(id); fighting && f != nil {
			f.Health = max(f.Health-FoulDamage, 0)
		}
	}
	for id, f := range w.Fighters.All() {
		if p, _ := s.Player(id); fighting && p.Away && f.Health > 0 {
			w.Fighters.Edit(id).Health = 0
		}
	}
}
