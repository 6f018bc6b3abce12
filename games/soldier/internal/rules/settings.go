package rules

import (
	"cmp"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
)

const (
	maxScore     = 9999
	maxTimeLimit = 24 * time.Hour
)

// Settings are the host's choices.
type Settings struct {
	Mode       Mode
	ScoreLimit int // the kills or captures that win a round; 0 is the mode's usual number
	TimeLimit  time.Duration
	// Rotation is the maps that follow the first, a round on each. Then the first comes again.
	Rotation []*arena.Map
}

func (s *Settings) check() error {
	switch {
	case int(s.Mode) >= len(modes):
		return fmt.Errorf("there is no mode %d: choose deathmatch, team or ctf", s.Mode)
	case s.ScoreLimit < 0 || s.ScoreLimit > maxScore:
		return fmt.Errorf("the score limit is %d: choose from 1 to %d", s.ScoreLimit, maxScore)
	case len(s.Rotation) >= MaxRotation:
		return fmt.Errorf("the rotation has %d maps, and the limit is %d", len(s.Rotation)+1, MaxRotation)
	case s.TimeLimit < time.Second || s.TimeLimit > maxTimeLimit:
		return fmt.Errorf("the time limit is %v: choose from 1s to 24h", s.TimeLimit)
	}
	return nil
}

// Open sets the first map and the rules of a match that has not begun.
func (w *World) Open(first *arena.Map, s Settings) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := w.Map.Set(first.Encode()); err != nil {
		return err
	}
	w.Rotation.Get().set(append([]*arena.Map{first}, s.Rotation...))
	*w.Round.Edit() = Round{
		Mode: s.Mode, ScoreLimit: cmp.Or(s.ScoreLimit, modes[s.Mode].scoreLimit),
		Length: int(s.TimeLimit * TickRate / time.Second),
	}
	w.furnish()
	w.startRound(0)
	return nil
}

// IsOpen reports whether the match has a map. Until it does, nothing happens.
func (w *World) IsOpen() bool { return len(w.Map.Get().Starts) > 0 }

// nextMap is the map of the round after this one, or nil if the map stays.
func (w *World) nextMap() *arena.Map {
	if maps := w.Rotation.Get().maps; len(maps) > 1 {
		return maps[w.Round.Get().Number%len(maps)]
	}
	return nil
}

// furnish puts the map's flags and pickups in their places.
func (w *World) furnish() {
	w.placeFlags()
	w.placePickups()
}
