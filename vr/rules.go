package vr

import (
	"iter"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Sample is a body as the authority has judged it.
type Sample struct {
	Body
	// At is when it was taken, on its tracker's clock.
	At time.Duration
	// Faults is what was wrong with it as it came.
	Faults Faults
	// Clamped is set if it was not taken as it came, or if one in the 200 ms before it was not.
	Clamped bool
	// Jumped is set if it does not follow from the sample before: after a placement, a snap turn or a glitch.
	Jumped bool

	sightings [maxSightings]sighting
}

// Fair reports whether the player really made the motion that ends in this sample, so that it may score.
func (s Sample) Fair() bool { return !s.Clamped && !s.Jumped }

func (r *record) sample() Sample {
	return Sample{r.body(), r.at, r.faults, r.clamped, r.jumped, r.sightings}
}

// Roster is a *riposte.Sim of any world. It is not for other types to implement, and may gain methods that Sim has.
type Roster interface {
	Player(riposte.PlayerID) (riposte.Player, bool)
	Lag(riposte.PlayerID) riposte.Lag
}

// Step must be called first in every Game.Step. It makes the samples that came since the last tick this tick's Moves.
func (p *Poses) Step(sim Roster) {
	c, limit, now := p.court.Get(), p.config().MaxFaultTime, p.Now()
	c.watchers = slices.DeleteFunc(c.watchers, func(w watcher) bool { return w.Until < now })
	for id, where := range p.places.All() {
		s := c.seat(id)
		s.MaxLag, s.Due, s.Waiting, s.Offence = p.lagLimit(sim, id), s.Waiting, 0, 0
		if j := &s.Validator; j.FaultTime >= limit {
			s.Offence, j.FaultTime, j.Counted = j.Counted, 0, 0
		}
		if s.Due > 0 && len(s.track) > 0 {
			b := s.track.newest().body()
			*p.latest.Edit(id) = latest{[3]Pose{b.Head, b.Hands[Left].Pose, b.Hands[Right].Pose}, true}
		}
		p.repeatPose(s, where)
	}
}

// Place stands a player on a point of the floor, facing a given way: at a spawn, or as the game's own teleport. Their
// rig follows, and until it has, their samples are ignored. A player who is never placed starts at the origin.
func (p *Poses) Place(id riposte.PlayerID, floor geom.Vec3, yaw float64) {
	where := p.places.Edit(id)
	if where == nil {
		return
	}
	*where = place{Count: where.Count + 1, Pos: floor, Yaw: yaw}
	p.latest.Edit(id).Tracked = false
	s := p.court.Get().seat(id)
	s.track, s.Clock, s.Due, s.Waiting, s.Corrected = s.track[:0], clock{Heard: p.Now()}, 0, 0, false
	s.Validator.Settling, s.Validator.Off, s.Validator.OffFor = settling, 0, 0
}

// Judged returns a player's newest sample, on the authority. Until one comes they stand where they were placed.
func (p *Poses) Judged(id riposte.PlayerID) (Sample, bool) {
	where, ok := p.places.Get(id)
	if !ok {
		return Sample{}, false
	}
	if t := p.court.Get().trackOf(id); len(t) > 0 {
		return t.newest().sample(), true
	}
	return Sample{Body: where.body(), Jumped: true}, true
}

// Moves ranges over a player's samples of this tick, each with the one before it, so that a blade can be swept through
// all of its path. A tick may have none, or many.
func (p *Poses) Moves(id riposte.PlayerID) iter.Seq2[Sample, Sample] {
	return func(yield func(before, after Sample) bool) {
		c := p.court.Get()
		n := len(c.trackOf(id))
		if n == 0 {
			return
		}
		end := n - int(c.seats[id.Seat()].Waiting)
		for i := max(end-int(c.seats[id.Seat()].Due), 0); i < end; i++ {
			t := c.trackOf(id) // the loop's body may place the player
			if i >= len(t) || !yield(t[max(i-1, 0)].sample(), t[i].sample()) {
				return
			}
		}
	}
}

// lagAllowance is what honest lag can exceed the round trip by: a jitter buffer, a lost signal and a tick.
const lagAllowance = 180 * time.Millisecond

// lagLimit is 0 for a player whom the authority allows no lag, as under NoLagCompensation.
func (p *Poses) lagLimit(sim Roster, id riposte.PlayerID) time.Duration {
	if sim.Lag(id) == 0 {
		return 0
	}
	player, _ := sim.Player(id)
	return min(player.Ping+lagAllowance, p.config().MaxLag)
}

// SeenBy returns a target as a viewer's screen drew them when the viewer took a sample. The screen is believed up to
// the viewer's round trip and 180 ms, and MaxLag. A sample names the four closest players within Near; for any other,
// and for a bot on the authority, the answer is the target's newest sample.
func (p *Poses) SeenBy(viewer riposte.PlayerID, when Sample, target riposte.PlayerID) (Avatar, bool) {
	c := p.court.Get()
	t := c.trackOf(target)
	i := slices.IndexFunc(when.sightings[:], func(s sighting) bool { return s.who == target })
	if _, plays := p.places.Get(target); !plays || i < 0 || len(t) == 0 || len(c.trackOf(viewer)) == 0 ||
		c.seats[viewer.Seat()].MaxLag == 0 {
		now, ok := p.Judged(target)
		return Avatar{Body: now.Body, At: now.At}, ok
	}
	present := t.newest().at + (p.Now() - c.seats[target.Seat()].Clock.Heard).Truncate(grain)
	floor := present - c.seats[viewer.Seat()].MaxLag
	claim := when.sightings[i]
	moment := max(present+time.Duration(int16(claim.moment-uint16(present/grain)))*grain, floor)
	if claim.past > 0 {
		t = t[:max(t.upTo(max(moment-claim.past, floor-maxLead)), 1)]
	}
	return t.draw(moment), true
}

// Offenders ranges over the players who have, as of this tick, been at fault for Config.MaxFaultTime more than they have
// made up for, and says in what. Each then starts afresh. A controller that is put down and left is out of reach too,
// so warn before you kick.
func (p *Poses) Offenders() iter.Seq2[riposte.PlayerID, Faults] {
	return func(yield func(riposte.PlayerID, Faults) bool) {
		for i := range p.court.Get().seats {
			s := &p.court.Get().seats[i]
			if _, plays := p.places.Get(s.ID); plays && s.Offence != 0 && !yield(s.ID, s.Offence) {
				return
			}
		}
	}
}
