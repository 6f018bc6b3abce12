package rules

import (
	"fmt"
	"time"

	"github.com/riposte-net/riposte"
)

const (
	countdownTime = 3 * TickRate
	pauseTime     = 4 * TickRate

	maxWins      = 99
	maxRoundTime = time.Hour
)

// Phase is a part of a round.
type Phase uint8

// The phases. Blades ring in all of them, and wound only while Fighting.
const (
	Waiting Phase = iota // for an opponent
	Countdown
	Fighting
	Over
)

// Round is the state of the round under way. The last to stand wins it or, when time is up, the healthiest.
type Round struct {
	Number int // from 1, in this match; 0 while Waiting
	Phase  Phase
	Ends   riposte.Tick     // the phase, at the latest; 0 while Waiting
	Winner riposte.PlayerID // once it is Over; 0 for a draw
	Final  bool             // the winner has won the match too

	WinsNeeded int // 0 in a practice
	Length     int // of the fighting, in ticks
}

// Describe lists the fields for Riposte.
func (r *Round) Describe(f *riposte.Fields) {
	riposte.Int(f, &r.Number, 0, maxCount)
	riposte.Int(f, &r.Phase, Waiting, Over)
	riposte.Stamp(f, &r.Ends)
	riposte.Who(f, &r.Winner)
	riposte.Bool(f, &r.Final)
	riposte.Int(f, &r.WinsNeeded, 0, maxWins)
	riposte.Int(f, &r.Length, 0, int(maxRoundTime/time.Second)*TickRate)
}

// Settings are the host's choices. The zero value is a practice, which has no rounds and hurts nobody.
type Settings struct {
	Wins      int // the rounds that win a match
	RoundTime time.Duration
}

// Open sets the rules of a match that has not begun.
func (w *World) Open(s Settings) error {
	switch {
	case s.Wins < 0 || s.Wins > maxWins:
		return fmt.Errorf("a match cannot take %d wins: choose from 1 to %d, or 0 to practise", s.Wins, maxWins)
	case s != Settings{} && (s.RoundTime < time.Second || s.RoundTime > maxRoundTime):
		return fmt.Errorf("a round cannot last %v: choose from 1s to 1h", s.RoundTime)
	}
	*w.Round.Edit() = Round{WinsNeeded: s.Wins, Length: int(s.RoundTime * TickRate / time.Second)}
	return nil
}

// referee moves the round from phase to phase.
func referee(s *sim) {
	w := s.World
	switch r := w.Round.Get(); {
	case r.Phase == Fighting:
		if s.Tick >= r.Ends || w.settled() {
			w.decide(s.Tick)
		}
	case r.Phase == Over && s.Tick < r.Ends:
	case r.WinsNeeded == 0 || present(s) < 2:
		if r.Phase != Waiting {
			w.refresh(r.Final || w.Fighters.Len() < 2) // the score waits for an opponent who is only away
			w.Round.Edit().Number = 0
		}
	case r.Phase != Countdown:
		w.refresh(r.Final)
		w.lineUp(s.Tick)
	case s.Tick >= r.Ends:
		fight := w.Round.Edit()
		fight.Phase, fight.Ends = Fighting, s.Tick+riposte.Tick(r.Length)
	}
}

// leave ends a match that was waiting for the player.
func leave(s *sim, _ riposte.PlayerID) {
	if w := s.World; w.Round.Get().Phase == Waiting && w.Fighters.Len() <= 2 {
		w.refresh(true)
	}
}

func present(s *sim) (players int) {
	for id := range s.World.Fighters.All() {
		if p, _ := s.Player(id); !p.Away {
			players++
		}
	}
	return players
}

// settled reports whether at most one player stands, and no blow that could fell them is in the air.
func (w *World) settled() bool {
	standing := 0
	for id, f := range w.Fighters.All() {
		if swing, _ := w.Swings.Get(id); swing.Blow.Victim != 0 {
			return false
		}
		if f.Health > 0 {
			standing++
		}
	}
	return standing <= 1
}

func (w *World) decide(now riposte.Tick) {
	r, best := w.Round.Edit(), 0
	r.Phase, r.Ends = Over, now+pauseTime
	for id, f := range w.Fighters.All() {
		switch {
		case f.Health > best:
			r.Winner, best = id, f.Health
		case f.Health == best:
			r.Winner = 0
		}
	}
	if winner := w.Fighters.Edit(r.Winner); winner != nil {
		winner.Wins++
		if winner.Wins >= r.WinsNeeded {
			r.Final, r.Ends = true, r.Ends+pauseTime
		}
	}
}

// refresh heals everyone and leaves the round Waiting.
func (w *World) refresh(newMatch bool) {
	r := w.Round.Edit()
	*r = Round{Number: r.Number, WinsNeeded: r.WinsNeeded, Length: r.Length}
	if newMatch {
		r.Number = 0
	}
	for id, f := range w.Fighters.All() {
		if newMatch {
			f = Fighter{}
		}
		*w.Fighters.Edit(id) = Fighter{Health: MaxHealth, Wins: f.Wins, Kills: f.Kills}
	}
}

func (w *World) lineUp(now riposte.Tick) {
	r, won := w.Round.Edit(), 0
	for id, f := range w.Fighters.All() {
		won += f.Wins
		w.sendToStart(id)
	}
	r.Number, r.Phase, r.Ends = min(max(r.Number, won)+1, maxCount), Countdown, now+countdownTime
}
