package vr

import (
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Own is a player's own state in one frame.
type Own struct {
	// Body is in world space, straight from the tracker.
	Body Body
	// Rig is where to put the camera's parent. A small correction is eased into it, at no more than 1 m/s.
	Rig Rig
	// Blink falls from 1 to 0 after the rig has been cut to another place. Darken the view by as much.
	Blink float64
	// Faults is what the authority has found wrong in the last half second.
	Faults Faults
	// Placements and Corrections count those that have come.
	Placements, Corrections int
}

// self is the player's end of their own stream.
type self struct {
	me     riposte.PlayerID
	place  place // the one in force, once placements is not 0
	body   Body  // in the world, with all corrections
	cuts   uint8
	outbox outbox
	rigState

	skew           time.Duration // keeps the stream's time going forward when a tracker's clock is set back
	at, takenAt    time.Duration // the last sample's time, and the frame's in which it was taken
	askedAt        time.Duration
	fixes          []fix
	verdict        verdict // the latest
	faults         Faults  // of the latest that had any
	faultAt        time.Duration
	placements     int
	faultyVerdicts int
	blinkedAt      time.Duration
}

// fix is a correction, which the samples after a given one have had.
type fix struct {
	after time.Duration
	by    geom.Vec3
}

const (
	blinkTime     = 300 * time.Millisecond
	faultShownFor = 500 * time.Millisecond
	maxFixes      = 256
)

// Mine returns where a player is, after any placement or correction. A bot steps on from it, and then calls Submit.
func (p *Poses) Mine(me riposte.PlayerID) Own {
	if p.line.OnAuthority() {
		now, _ := p.Judged(me)
		where, _ := p.places.Get(me)
		return Own{Body: now.Body, Faults: now.Faults &^ HandInWall, Placements: int(where.Count)}
	}
	placed := p.follow(me)
	return p.local.Get().self.own(p.Now(), placed)
}

// Submit is Track for a player who has no rig, such as a bot: the body is in world space, and is judged like any other.
func (p *Poses) Submit(me riposte.PlayerID, at time.Duration, body Body) {
	if p.line.OnAuthority() {
		p.submitAsBot(me, at, body)
	} else if s := &p.local.Get().self; p.follow(me) {
		s.body, s.ease = body.repaired(s.body), geom.Vec3{}
		p.take(at)
	}
}

// submitAsBot keeps no state of its own, since all that the authority does must follow from a checkpoint.
func (p *Poses) submitAsBot(me riposte.PlayerID, at time.Duration, body Body) {
	last, plays := p.Judged(me)
	if !plays {
		return
	}
	r, t := pack(geom.Clamp(at, 0, maxGrains*grain), body.repaired(last.Body)), p.court.Get().trackOf(me)
	if len(t) > 1 && t.atRest() && r.alike(t.newest()) && r.at-p.court.Get().seat(me).Claimed < heartbeat {
		return
	}
	where, _ := p.places.Get(me)
	p.send(track{r}, where.Count)
}

// follow takes up the player's latest placement, and reports whether they have one.
func (p *Poses) follow(me riposte.PlayerID) bool {
	l, now := p.local.Get(), p.Now()
	s := &l.self
	if s.me != me {
		*s = self{me: me, body: Standing(geom.Vec3{}, 0)}
	}
	where, plays := p.places.Get(me)
	switch {
	case !plays || s.placements > 0 && where.Count == s.place.Count:
		return plays
	case s.placements == 0 && where.Taken:
		// This client has taken over a seat, as after a reload, and does not know where its player has walked to.
		s.body = where.body()
		if now-s.askedAt >= heartbeat {
			s.askedAt = now
			_ = p.line.Send(begin(&l.writer, kindRenew, where.Count).Bytes()) // it is asked again
		}
		return false
	}
	s.place, s.body, s.placements, s.blinkedAt = where, where.body(), s.placements+1, now
	s.misplaced, s.ease, s.fixes, s.verdict = true, geom.Vec3{}, s.fixes[:0], verdict{at: -1}
	s.outbox.reset()
	return true
}

// take makes a sample of the body as it is now.
func (p *Poses) take(at time.Duration) {
	s, now := &p.local.Get().self, p.Now()
	at = geom.Clamp(at, 0, maxGrains*grain/2)
	if at+s.skew < s.at {
		s.skew = s.at + now - s.takenAt - at
	}
	r := pack(at+s.skew, s.body)
	s.at, s.takenAt, r.cuts = r.at, now, s.cuts%(1<<cutBits)
	alert := p.sight(&r)
	if due := s.outbox.offer(&r, alert); due != nil {
		p.send(due, s.place.Count)
	}
}

func (p *Poses) send(samples track, placement int64) {
	w := begin(&p.local.Get().writer, kindSamples, placement)
	samples.write(w, true)
	_ = p.line.Send(w.Bytes()) // it may always be lost
}

// applyVerdict moves the player by as much of a verdict as earlier ones have not already. So a verdict may be lost, and
// many may be on their way for one fault. Height is left to the tracker, which knows where the real floor is.
func (s *self) applyVerdict(v verdict, now time.Duration) {
	if v.at <= s.verdict.at || v.at > s.at {
		return
	}
	s.verdict = v
	if v.faults != 0 {
		s.faults, s.faultAt, s.faultyVerdicts = v.faults, now, s.faultyVerdicts+1
	}
	s.fixes = slices.DeleteFunc(s.fixes, func(f fix) bool { return f.after < v.at })
	by := flat(v.moved)
	for _, f := range s.fixes {
		by = by.Sub(f.by)
	}
	if by.Len() <= touch || len(s.fixes) == maxFixes {
		return
	}
	s.fixes = append(s.fixes, fix{s.at, by})
	s.body, s.rig.Pos = s.body.moved(by), s.rig.Pos.Add(by)
	s.ease = s.ease.Sub(by)
	if s.ease.Len() > maxEase {
		s.ease, s.blinkedAt = geom.Vec3{}, now
	}
}

func (s *self) own(now time.Duration, placed bool) Own {
	own := Own{Body: s.body, Rig: s.rig, Placements: s.placements, Corrections: s.faultyVerdicts}
	own.Blink = max(1-float64(now-s.blinkedAt)/float64(blinkTime), 0)
	if !placed && s.askedAt != 0 {
		own.Blink = 1
	}
	if now-s.faultAt < faultShownFor {
		own.Faults = s.faults
	}
	return own
}
