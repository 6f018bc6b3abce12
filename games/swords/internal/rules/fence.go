package rules

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// Each player sees the other a little in the past, so two screens may disagree about one swing. The rule is:
//
//	The attacker's screen decides whether the blade reached the body. Either screen can parry it.
//
// So a blow waits until the defender's screen has shown it, or for maxWait, and is void if their blade met it first.
// A defender is never wounded through a parry that they saw, and an attacker never misses a body that they saw cut.
// The price is that stepping back at the last moment does not save anyone.

const (
	// MinSpeed is how fast the tip must move to wound or be parried, in metres a second. Like MinSwing it is measured
	// against the player's own head, so that walking into someone does nothing.
	MinSpeed = 2.5
	// MinSwing is how far the tip must have come since it was slow, so that shaking a blade does nothing.
	MinSwing = 0.35

	// maxWait covers a defender's round trip of about 200 ms. It is shorter than stopTime, so that both screens'
	// reports of one parry count once, and than spentTime, so that a player has at most one blow waiting.
	maxWait     = 350 * time.Millisecond
	stopTime    = 60 * TickRate / 100
	spentTime   = 50 * TickRate / 100
	riposteTime = 150 * TickRate / 100

	// clashShare is the share of the faster blade's speed from which the slower is attacking too.
	clashShare = 0.7
	// maxSpeed is past any wrist. A tip that is faster has jumped, and has cut nothing on the way.
	maxSpeed = 80.0
)

// Parry is a swing that a blade stopped.
type Parry struct {
	Attacker, Defender riposte.PlayerID
	Pos                geom.Vec3
	Speed              float64 // of the attacker's tip
	Clash              bool    // both were attacking, so both are stopped and neither has a riposte
}

// Describe lists the fields for Riposte.
func (p *Parry) Describe(f *riposte.Fields) {
	riposte.Who(f, &p.Attacker)
	riposte.Who(f, &p.Defender)
	describePoint(f, &p.Pos)
	riposte.Float(f, &p.Speed, 0, maxSpeed, 0.1)
	riposte.Bool(f, &p.Clash)
}

func describePoint(f *riposte.Fields, p *geom.Vec3) riposte.Field {
	return riposte.Vec3(f, p, -4*ArenaRadius, 4*ArenaRadius, 1.0/256)
}

// Swing is the authority's note of what a player's blade is doing.
type Swing struct {
	From geom.Vec3 // where the tip last was slow, from the head
	Blow Blow
}

// Describe lists the fields for Riposte.
func (s *Swing) Describe(f *riposte.Fields) {
	describePoint(f, &s.From).AuthorityOnly()
	s.Blow.describe(f)
}

// A stroke is a player's move, with its times on their tracker's clock.
type stroke struct {
	move
	player       riposte.PlayerID
	began, ended time.Duration
}

func tipFromHead(b vr.Body) geom.Vec3 { return Tip(b).Sub(b.Head.Pos) }

func (s stroke) speed() float64 {
	if s.ended <= s.began {
		return 0
	}
	return tipFromHead(s.from).Dist(tipFromHead(s.to)) / (s.ended - s.began).Seconds()
}

func (s stroke) moment(share float64) time.Duration {
	return s.began + time.Duration(share*float64(s.ended-s.began))
}

// fence plays out each player's newest poses on that player's own screen.
func fence(s *sim) {
	w := s.World
	for id := range w.Fighters.All() {
		for before, after := range w.Poses.Moves(id) {
			w.replay(s.Tick, id, before, after)
		}
	}
	w.landBlows(s.Tick)
}

func (w *World) replay(now riposte.Tick, id riposte.PlayerID, before, after vr.Sample) {
	mine := stroke{move{before.Body, after.Body}, id, before.At, after.At}
	fair := after.Fair() && mine.speed() <= maxSpeed
	if !fair || mine.speed() < MinSpeed/2 {
		w.Swings.Edit(id).From = tipFromHead(after.Body)
	}
	for other := range w.Fighters.All() {
		to, seen := w.Poses.SeenBy(id, after, other)
		if other == id || !seen {
			continue
		}
		if from, seen := w.Poses.SeenBy(id, before, other); seen && fair {
			theirs := stroke{move{from.Body, to.Body}, other, from.At, to.At}
			if theirs.speed() > maxSpeed {
				theirs.from = theirs.to
			}
			w.engage(now, mine, theirs)
		}
		if blow := w.blowOf(other); blow.Victim == id && to.At >= blow.At {
			w.Swings.Edit(other).Blow.Due = now // this screen has shown it land
		}
	}
}

// engage settles what one screen showed of two players.
func (w *World) engage(now riposte.Tick, mine, theirs stroke) {
	me, _ := w.Fighters.Get(mine.player)
	them, _ := w.Fighters.Get(theirs.player)
	if !me.Fights(now) || !them.Fights(now) || max(mine.speed(), theirs.speed()) < MinSpeed {
		return
	}
	switch contact := sweep(mine.move, theirs.move); contact.Kind {
	case Steel:
		w.crossBlades(now, mine, theirs, contact)
	case Flesh:
		swing, _ := w.Swings.Get(mine.player)
		if me.Ready(now) && mine.speed() >= MinSpeed && swing.From.Dist(tipFromHead(mine.to)) >= MinSwing &&
			w.Round.Get().Phase == Fighting && !Screened(mine.to.Head.Pos, contact.Pos) {
			w.strike(now, mine, theirs.player, contact)
		}
	case Nothing:
	}
}

// crossBlades takes the faster blade for the attacker's, unless only the slower has a blow to stop.
func (w *World) crossBlades(now riposte.Tick, mine, theirs stroke, contact Contact) {
	if newest, _ := w.Poses.Judged(theirs.player); newest.At-theirs.ended > maxWait && theirs.speed() > mine.speed() {
		return // a swing that is long over
	}
	attack, defence := mine, theirs
	if theirs.speed() > mine.speed() {
		attack, defence = theirs, mine
	}
	attackVoid := w.void(attack, defence.player, contact)
	defenceVoid := w.void(defence, attack.player, contact)
	if defenceVoid && !attackVoid {
		attack, defence = defence, attack
	}
	attacker, defender := w.Fighters.Edit(attack.player), w.Fighters.Edit(defence.player)
	if !attackVoid && !defenceVoid && !attacker.Ready(now) {
		return
	}
	clash := defender.Ready(now) && defence.speed() >= max(MinSpeed, clashShare*attack.speed())
	attacker.Stopped = now + stopTime
	if clash {
		defender.Stopped = now + stopTime
	} else {
		defender.Riposte = now + riposteTime
	}
	w.Parries.Emit(Parry{attack.player, defence.player, contact.Pos, attack.speed(), clash})
}
