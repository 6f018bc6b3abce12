package riposte

import "time"

// On a link so slow that a snapshot's budget is under worthSending bytes, headers would take most of it. Snapshots are
// then skipped, for up to maxSkip, and their budgets are spent together.
const worthSending, maxSkip = 150, 70 * time.Millisecond

// broadcast sends each player any new model, a snapshot, and the events that it backs.
func (a *Authority[W, I]) broadcast() {
	a.viewers = a.viewers[:0]
	for i := range a.seats {
		s := &a.seats[i]
		if p := s.peer; p != nil {
			p.inquire(a.tracer.tell != nil)
			p.isDue = p.stream != nil && p.conn.Err() == nil && p.level == a.world.level.levelID && a.due(p)
		}
		if s.peer != nil && s.peer.isDue || s.events != nil && s.events.Guarded() {
			a.viewers = append(a.viewers, s.id)
		}
	}
	a.tune()
	a.snapshot.Tick, a.snapshot.Count = int64(a.tick), int64(a.tick)/a.rules.interval
	a.survey(a.viewers, a.serve)
	for i := range a.seats {
		s := &a.seats[i]
		if p := s.peer; p != nil && p.stage == playing && p.level != a.world.level.levelID {
			a.sendLastEvents(s)
			a.offer(p)
		}
	}
	a.events.EndRound()
}

// due reports whether a peer gets this snapshot, and sets its budget.
func (a *Authority[W, I]) due(p *peer) bool {
	interval := Tick(a.rules.interval)
	waited := a.rules.duration(float64(min(a.tick-p.servedAt, a.rules.skipLimit()+interval)))
	p.budget = p.conn.Budget(waited) - p.eventBytes - p.signalled
	if p.budget < worthSending && p.stream.Rationed() && a.tick+interval-p.servedAt <= a.rules.skipLimit() {
		return false
	}
	p.servedAt, p.signalled = a.tick, 0
	return true
}

func (r *rules) skipLimit() Tick { return Tick(r.ticks(maxSkip) + 0.5) }

// serveViewer follows Game.Interest's showing one viewer their rows. One who gets no snapshot needs them only to tell
// which events they may have.
func (a *Authority[W, I]) serveViewer(id PlayerID) {
	s := a.seatOf(id)
	for _, t := range a.world.tables {
		a.snapshot.Interests[t.Number] = a.interests(t, id)
	}
	a.screenEvents(s, a.snapshot.Interests)
	if s.peer != nil && s.peer.isDue {
		a.hurryNamedRows(s)
		a.sendSnapshot(s)
		a.sendEvents(s)
	}
}

func (a *Authority[W, I]) sendSnapshot(s *seat[I]) {
	p, snap, w := s.peer, &a.snapshot, &a.writer
	w.Reset()
	w.Bits(kindModel, 8)
	own := a.tuner.viewer(p, a.tick)
	a.history.SampleSent(a.tuner.samplesOf(&own.fitter))
	if p.stream.Propose(w, a.tuner.shared.model, own.model) {
		p.send(w.Bytes())
	}
	w.Reset()
	p.inputs.WriteReport(w, snap.Tick)
	s.events.WriteStatus(w, snap.Tick)
	snap.Budget = p.budget
	p.stream.Send(snap, func(part []byte) { _ = p.conn.Send(stateChannel, part) }) // a part may always be lost
}
