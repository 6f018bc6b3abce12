package vr

import (
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// renewalGap is the silence after which a player may ask for a new stream. That comes with a new clock, so it must cost
// more than the clock may run ahead.
const renewalGap = 2 * maxEarly

// receiveFromPlayer takes a signal on the authority. One that is damaged, or from before the last placement, is dropped.
func (p *Poses) receiveFromPlayer(signal riposte.Signal) {
	l, id := p.local.Get(), signal.From
	kind, placement := open(&l.reader, signal.Data)
	where, plays := p.places.Get(id)
	switch {
	case l.reader.Err() != nil:
	case !plays && kind == kindWatch:
		p.court.Get().watch(id, signal.At)
	case !plays || placement != where.Count:
	case kind == kindRenew && where.Taken && signal.At-p.court.Get().seat(id).Clock.Heard >= renewalGap:
		now, _ := p.Judged(id)
		p.Place(id, geom.V3(now.Head.Pos.X, where.Pos.Y, now.Head.Pos.Z), now.Head.Yaw())
	case kind == kindSamples:
		l.received.read(&l.reader, maxBatch, true)
		if l.reader.Err() == nil && len(l.received) > 0 {
			p.receiveSamples(p.court.Get().seat(id), where, l.received, signal.At)
		}
	}
}

func (p *Poses) receiveSamples(s *seat, where place, samples track, arrival time.Duration) {
	if len(s.track) > 0 {
		samples = samples[samples.upTo(s.Claimed):]
		if len(samples) == 0 {
			return
		}
	}
	s.Claimed = samples.newest().at
	var last record
	if len(s.track) == 0 {
		// The player may have walked for as long as their first samples were lost, and no longer.
		placed := s.Claimed - geom.Clamp(arrival-s.Clock.Heard, minGap, maxLate).Truncate(grain)
		samples, last = samples[samples.upTo(placed):], pack(placed, where.body())
		s.Clock.start(s.Claimed, arrival)
		s.Relayed, s.Repeated = -1, -1
		s.Validator.Claimed, s.Validator.ClaimedCuts = last.head(), samples[0].cuts
		p.places.Edit(s.ID).Taken = true
	} else {
		last = *s.track.newest()
		s.Clock.observe(s.Claimed, arrival)
	}

	v, before, settling := verdict{}, last.at, s.Validator.Settling
	for i := range samples {
		r := &samples[i]
		at, head := r.at, r.head()
		r.at += s.Clock.Shift
		if !s.track.accepts(r.at) || r.at < 0 || r.at > maxGrains*grain {
			continue
		}
		s.Validator.validate(p.config(), &last, r, r.at-last.at, where.Pos.Y)
		if len(s.track) == 0 {
			s.Validator.Settling = settling // it runs from the first sample
		}
		s.track.add(r)
		last, s.Waiting = *r, min(s.Waiting+1, int32(maxTrack))
		v = verdict{at, v.faults | r.faults&^HandInWall, r.head().Sub(head)}
	}
	if last.at != before {
		p.sendVerdict(s, where, v)
		p.relay(s, where)
	}
}

// sendVerdict tells a player of each fault, and that their faults have ended.
func (p *Poses) sendVerdict(s *seat, where place, v verdict) {
	if v.faults != 0 || s.Corrected {
		w := begin(&p.local.Get().writer, kindVerdict, where.Count)
		v.write(w)
		p.line.SendTo(s.ID, 0, w.Bytes())
	}
	s.Corrected = v.faults != 0
}

// relay passes a player's newest samples on at once: all of them to those nearby, and some to the others.
func (p *Poses) relay(s *seat, where place) {
	l, newest := p.local.Get(), s.track.newest()
	first := s.Relayed < 0
	if !first && newest.at-s.Relayed < sendGap {
		return
	}
	s.track[max(min(s.track.upTo(s.Repeated), len(s.track)-1), len(s.track)-maxBatch):].
		write(begin(&l.writer, kindSamples, where.Count), false)
	s.track[len(s.track)-1:].write(begin(&l.thinned, kindSamples, where.Count), false)
	for id, theirs := range p.places.All() {
		at := theirs.Pos
		if t := p.court.Get().trackOf(id); len(t) > 0 {
			at = t.newest().head()
		}
		switch period := l.config.period(at.Dist(newest.head())); {
		case id == s.ID:
		case period == 0:
			p.line.SendTo(id, s.ID, l.writer.Bytes())
		case first || newest.at/period != s.Relayed/period:
			p.line.SendTo(id, s.ID, l.thinned.Bytes())
		}
	}
	for _, w := range p.court.Get().watchers {
		p.line.SendTo(w.ID, s.ID, l.writer.Bytes())
	}
	s.Relayed, s.Repeated = newest.at, s.Relayed
}

// period returns the time between the samples that are sent over a distance, or 0 if all of them are.
func (c *Config) period(distance float64) time.Duration {
	switch {
	case distance <= c.Near:
		return 0
	case distance <= 2*c.Near:
		return heartbeat / 4
	case distance <= 4*c.Near:
		return heartbeat / 2
	}
	return heartbeat
}

// repeatPose repeats the pose of a player who has fallen silent, for those who came since or lost its signal.
func (p *Poses) repeatPose(s *seat, where place) {
	now := p.Now()
	if len(s.track) == 0 || now-max(s.Clock.Heard, s.Reminded) < time.Second {
		return
	}
	s.Reminded = now
	w := begin(&p.local.Get().writer, kindReminder, where.Count)
	s.track[len(s.track)-1:].write(w, false)
	for id := range p.places.All() {
		if id != s.ID {
			p.line.SendTo(id, s.ID, w.Bytes())
		}
	}
	for _, watcher := range p.court.Get().watchers {
		p.line.SendTo(watcher.ID, s.ID, w.Bytes())
	}
}

// trackOf returns a player's track, and changes nothing.
func (c *authorityState) trackOf(id riposte.PlayerID) track {
	if i := id.Seat(); i >= 0 && i < len(c.seats) && c.seats[i].ID == id {
		return c.seats[i].track
	}
	return nil
}

const watchGap = 500 * time.Millisecond

// watch keeps a spectator on the list for long enough to ask several times more.
func (c *authorityState) watch(id riposte.PlayerID, now time.Duration) {
	c.watchers = slices.DeleteFunc(c.watchers, func(w watcher) bool { return w.ID.Seat() == id.Seat() })
	c.watchers = append(c.watchers, watcher{id, now + 6*watchGap})
}
