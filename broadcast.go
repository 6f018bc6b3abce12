package riposte

// broadcast sends each player the events since the last snapshot, any new model, and a snapshot.
func (a *Authority[W, I]) broadcast() {
	a.viewers = a.viewers[:0]
	for _, p := range a.peers {
		p.events.send(p.conn)
		if p.stream != nil && p.conn.Err() == nil && p.level == a.world.level.serial {
			a.viewers = append(a.viewers, p)
		}
	}
	a.tuner.tune(a.history, a.rules, a.tick, len(a.viewers))
	a.snapshot.Tick, a.snapshot.Count = int64(a.tick), int64(a.tick)/a.rules.interval
	a.survey(a.viewers, a.serve)
}

// sendSnapshot serves one viewer, once Game.Interest has shown them their rows.
func (a *Authority[W, I]) sendSnapshot(p *peer) {
	snap, w := &a.snapshot, &a.writer
	w.Reset()
	if w.Bits(kindModel, 8); p.stream.Propose(w, a.tuner.model) {
		p.send(w.Bytes())
	}
	for _, t := range a.world.tables {
		snap.Interests[t.Number] = a.interests(t, p.id)
	}
	w.Reset()
	p.inputs.WriteReport(w, snap.Tick)
	snap.Budget = p.conn.Budget(a.rules.duration(float64(a.rules.interval))) - p.events.sent
	p.stream.Send(snap, func(part []byte) { _ = p.conn.Send(stateChannel, part) }) // a part may always be lost
}
