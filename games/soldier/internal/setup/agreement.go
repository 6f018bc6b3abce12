package setup

import (
	"cmp"
	"iter"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

const (
	// settleTime is how long a hit on one side waits for its twin on the other.
	settleTime = 5 * rules.TickRate
	// edge is left out at each end of a run, where only one of the twins may have been watched.
	edge = rules.TickRate / 2
)

// hitPairs pairs the hits on shooters' screens with the authority's, shot by shot.
type hitPairs struct {
	first, now riposte.Tick
	open       map[riposte.ID]shot
	lives      [2 * settleTime]aliveSet // by tick
	tally
}

// A shot has hit on one side or both.
type shot struct {
	tick   riposte.Tick // of the first word of it
	seen   sighting     // zero if it missed on the screen
	victim riposte.PlayerID
}

// An aliveSet is who was alive on the authority after a tick.
type aliveSet struct {
	tick  riposte.Tick
	alive [rules.MaxPlayers]bool
	life  [rules.MaxPlayers]uint8
}

type tally struct {
	both, screenOnly, authorityOnly, otherVictim int
	dead                                         int // left out
}

func newHitPairs() *hitPairs { return &hitPairs{open: make(map[riposte.ID]shot)} }

func (l *hitPairs) hitOnScreen(id riposte.ID, seen sighting) {
	s := l.open[id]
	s.tick, s.seen = cmp.Or(s.tick, seen.struck), seen
	l.open[id] = s
}

func (l *hitPairs) hitOnAuthority(id riposte.ID, tick riposte.Tick, victim riposte.PlayerID) {
	s := l.open[id]
	s.tick, s.victim = cmp.Or(s.tick, tick), victim
	l.open[id] = s
}

// advance takes the authority's soldiers after a tick.
func (l *hitPairs) advance(tick riposte.Tick, soldiers iter.Seq2[riposte.PlayerID, rules.Soldier]) {
	l.first, l.now = cmp.Or(l.first, tick), tick
	c := l.aliveAt(tick)
	*c = aliveSet{tick: tick}
	for id, s := range soldiers {
		c.alive[id.Seat()], c.life[id.Seat()] = s.Alive(), s.Life
	}
	if tick%rules.TickRate == 0 {
		l.settle(tick - settleTime)
	}
}

func (l *hitPairs) aliveAt(tick riposte.Tick) *aliveSet { return &l.lives[int(tick)%len(l.lives)] }

func (l *hitPairs) close() tally {
	l.settle(l.now - edge)
	return l.tally
}

func (l *hitPairs) settle(until riposte.Tick) {
	for id, s := range l.open {
		if s.tick > until {
			continue
		}
		delete(l.open, id)
		switch {
		case s.tick < l.first+edge:
		case s.seen.victim == s.victim:
			l.both++
		case s.seen.victim == 0:
			l.authorityOnly++
		case l.tooLate(s.seen):
			l.dead++
		case s.victim == 0:
			l.screenOnly++
		default:
			l.otherVictim++
		}
	}
}

// tooLate reports whether the authority had the shooter dead before they fired, or their target by the time of the hit.
func (l *hitPairs) tooLate(seen sighting) bool {
	before, then := l.aliveAt(seen.fired-1), l.aliveAt(seen.struck)
	shooter, victim := seen.shooter.Seat(), seen.victim.Seat()
	return before.tick == seen.fired-1 && !before.alive[shooter] ||
		then.tick == seen.struck && (!then.alive[victim] || then.life[victim] != seen.life)
}
