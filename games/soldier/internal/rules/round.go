package rules

import (
	"fmt"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
)

const (
	maxScore     = 9999
	maxTimeLimit = 24 * time.Hour
	// endNotice passes between the winning kill and the freeze, so that every client predicts the freeze.
	endNotice    = TickRate
	intermission = 6 * TickRate
)

// Settings are the host's choices.
type Settings struct {
	ScoreLimit int // kills that win a round
	TimeLimit  time.Duration
}

// Open sets the map and the limits of a match that has not begun.
func (w *World) Open(m *arena.Map, s Settings) error {
	if s.ScoreLimit < 1 || s.ScoreLimit > maxScore {
		return fmt.Errorf("the score limit is %d: choose from 1 to %d", s.ScoreLimit, maxScore)
	}
	if s.TimeLimit < time.Second || s.TimeLimit > maxTimeLimit {
		return fmt.Errorf("the time limit is %v: choose from 1s to 24h", s.TimeLimit)
	}
	length := int(s.TimeLimit * TickRate / time.Second)
	*w.Round.Edit() = Round{Number: 1, ScoreLimit: s.ScoreLimit, Length: length, Ends: riposte.Tick(length)}
	return w.Map.Set(m.Encode())
}

// IsOpen reports whether the match has a map. Until it does, nothing happens.
func (w *World) IsOpen() bool { return len(w.Map.Get().Starts) > 0 }

// Score is a player's line on the scoreboard, for this round.
type Score struct{ Kills, Deaths int }

// Describe lists the fields for Riposte.
func (s *Score) Describe(f *riposte.Fields) {
	riposte.Int(f, &s.Kills, 0, maxScore)
	riposte.Int(f, &s.Deaths, 0, maxScore)
}

func count(n *int) { *n = min(*n+1, maxScore) }

// Round is the state of the round under way.
type Round struct {
	Number     int // from 1
	ScoreLimit int
	Length     int          // the time limit, in ticks
	Ends       riposte.Tick // when play freezes; it is brought forward once somebody has won
	Decided    bool
	Winner     riposte.PlayerID // once decided; 0 for a draw
}

// Describe lists the fields for Riposte.
func (r *Round) Describe(f *riposte.Fields) {
	riposte.Int(f, &r.Number, 0, 1<<30)
	riposte.Int(f, &r.ScoreLimit, 0, maxScore)
	riposte.Int(f, &r.Length, 0, int(maxTimeLimit/time.Second)*TickRate)
	riposte.Stamp(f, &r.Ends)
	riposte.Bool(f, &r.Decided)
	riposte.Who(f, &r.Winner)
}

// Next is the first tick of the next round.
func (r Round) Next() riposte.Tick { return r.Ends + intermission }

// Frozen reports whether a tick falls between this round and the next.
func (r Round) Frozen(tick riposte.Tick) bool { return r.Ends <= tick && tick < r.Next() }

// nextStart deals out the next round's starts by seat, which needs no word from the authority.
func (r Round) nextStart(id riposte.PlayerID) int { return id.Seat() + r.Number }

func beginRound(p *prediction, s *Soldier, ended Round) {
	*p.World.Scores.Edit(p.Player) = Score{}
	s.spawn(p.World.Map.Get(), ended.nextStart(p.Player), p.Tick)
}

// referee decides the round, and later begins the next.
func referee(s *sim) {
	r := s.World.Round.Get()
	if s.Tick >= r.Next() {
		ends := s.Tick + riposte.Tick(r.Length)
		*s.World.Round.Edit() = Round{Number: r.Number + 1, ScoreLimit: r.ScoreLimit, Length: r.Length, Ends: ends}
		return
	}
	if leader, kills := s.World.leader(); !r.Decided && (kills >= r.ScoreLimit || s.Tick >= r.Ends) {
		r.Decided, r.Winner, r.Ends = true, leader, min(r.Ends, s.Tick+endNotice)
		*s.World.Round.Edit() = r
	}
}

// leader returns the most kills that anyone has, and who has them, or 0 if that is shared or none.
func (w *World) leader() (leader riposte.PlayerID, kills int) {
	for id, score := range w.Scores.All() {
		switch {
		case score.Kills > kills:
			leader, kills = id, score.Kills
		case score.Kills == kills:
			leader = 0
		}
	}
	return leader, kills
}
