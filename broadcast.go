package riposte

import "time"

// On a link so slow that a snapshot's budget is under worthSending bytes, headers would take most of it. Snapshots are
// then skipped, for up to maxSkip, and their budgets are spent together.
const worthSending, maxSkip = 150, 70 * time.Millisecond

// broadcast sends each player the events since the last snapshot, any new model, and a snapshot.
func (a *Authority[W, I]) broadcast() {
	a.viewers = a.viewers[:0]
	for _, p := range a.peers {
		p.events.send(p.conn)
		p.inquire(a.tracer.tell != nil)
		if p.stream != nil && p.conn.Err() == nil && p.level == a.world.level.serial && a.due(p) {
			a.viewers = append(a.viewers, p)
		}
	}
	a.tune()
	a.snapshot.Tick, a.snapshot.Count = int64(a.tick), int64(a.tick)/a.rules.interval
	a.survey(a.viewers, a.serve)
}

// due reports whether a peer gets this snapshot, and sets its budget.
func (a *Authority[W, I]) due(p *peer) bool {
	interval := Tick(a.rules.interval)
	waited := a.rules.duration(float64(min(a.tick-p.servedAt, a.rules.skipLimit()+interval)))
	p.budget = p.conn.Budget(waited) - p.events.sent - p.signalled
	if p.budget < worthSending && p.stream.Rationed() && a.tick+interval-p.servedAt <= a.rules.skipLimit() {
		return false
	}
	p.servedAt, p.signalled = a.tick, 0
	return true
}

func (r *rules) skipLimit() Tick { return Tick(r.ticks(maxSkip) + 0.5) }

// sendSnapshot serves one viewer, once Game.Interest has shown them their rows.
func (a *Authority[W, I]) sendSnapshot(p *peer) {
	snap, w := &a.snapshot, &a.writer
	w.Reset()
	w.Bits(kindModel, 8)
	own := a.tuner.viewer(p, a.tick)
	a.history.SampleSent(a.tuner.samplesOf(&own.fitter))
	if p.stream.Propose(w, a.tuner.shared.model, own.model) {
		p.send(w.Bytes())
	}
	for _, t := range a.world.tables {
		snap.Interests[t.Number] = a.interests(t, p.id)
	}
	w.Reset()
	p.inputs.WriteReport(w, snap.Tick)
	snap.Budget = p.budget
	p.stream.Send(snap, func(part []byte) { _ = p.conn.Send(stateChannel, part) }) // a part may always be lost
}
