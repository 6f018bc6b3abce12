package riposte

import (
	"unsafe"

	"github.com/riposte-net/riposte/internal/engine/store"
)

// prepare readies the world for the next tick, to which whatever the host does meanwhile belongs.
func (a *Authority[W, I]) prepare() {
	a.world.tick, a.sim.Tick = a.tick+1, a.tick+1
	a.world.clock = a.rules.duration(float64(a.tick + 1))
	a.world.enter(ruling, 0)
	a.sim.dice.seed(a.secretSeed, 0, a.tick+1)
}

func (a *Authority[W, I]) runTick() {
	w := a.world
	a.admit()
	a.takeInputs()
	if !a.paused {
		a.takeCommands()
		a.play()
		a.updatePings()
	}
	a.dismiss()

	a.tick++
	if a.estate.wanted == 0 {
		w.results.safe = a.tick // no successor need hold them first
	}
	for _, f := range a.onTick {
		f()
	}
	if a.record != nil {
		a.record()
	}
	if a.auditor != nil {
		a.auditor.stalls.Watch(w.tables, int64(a.tick))
	}
	interval := Tick(a.rules.interval)
	snapshot := (a.tick + interval - 1) / interval * interval
	a.commit(snapshot)
	a.notices = w.appendNotices(a.notices)
	a.logEvents(a.seats)
	empty(w.events)
	a.endCommands()
	if a.tick == snapshot {
		a.broadcast()
	}
	if a.rehearses {
		a.rehearse()
	}
	a.prepare()
	if a.auditor != nil {
		a.auditor.trySteps()
	}
}

func (a *Authority[W, I]) takeInputs() {
	for i := range a.seats {
		if s := &a.seats[i]; s.inputs != nil {
			if s.level != a.world.level.name {
				s.inputs.DropPresses()
			}
			in := s.inputs.Next()
			a.rules.input.Unpack(unsafe.Pointer(&s.input), in.Row)
			if s.peer != nil {
				s.lag, s.seen = a.rules.lagOf(in, a.lagLimit(s.peer)), in.Seen
			}
		}
	}
}

// play runs the game's rules for one tick.
func (a *Authority[W, I]) play() {
	w, tick := a.world, a.tick+1
	for i := range a.seats {
		if s := &a.seats[i]; s.bot {
			a.think(s, tick)
		}
	}
	var audited *seat[I]
	if a.auditor != nil {
		audited = a.auditor.chosen()
	}
	for i := range a.maxPlayers {
		if s := &a.seats[i]; s == audited {
			a.auditor.predict(s)
		} else if s.id != 0 && a.game.Predict != nil {
			a.predict(s)
		}
	}
	if a.game.Advance != nil {
		a.game.Advance(a.prediction.begin(w, a.publicSeed, 0, tick, 0))
	}
	w.enter(ruling, 0)
	if a.game.Step != nil {
		a.game.Step(&a.sim)
	}
}

func (a *Authority[W, I]) predict(s *seat[I]) {
	a.game.Predict(a.prediction.begin(a.world, a.publicSeed, s.id, a.tick+1, s.lag), s.input)
}

// think gets a bot's input, rounded as if it had come over the wire.
func (a *Authority[W, I]) think(s *seat[I], tick Tick) {
	w, v, plan := a.world, &a.botView, a.rules.input
	v.Me, v.Tick, v.Now, v.Remote = s.id, a.tick, float64(a.tick), float64(a.tick)
	v.dice.seed(a.secretSeed, s.id, tick)
	w.enter(viewing, s.id)
	s.input = a.game.Bot(v)
	w.mistakes.check(plan, plan.Pack(w.values, unsafe.Pointer(&s.input)))
	plan.Unpack(unsafe.Pointer(&s.input), w.values)
}

// commit rounds the rows that were touched, and records them for the coming snapshot.
func (a *Authority[W, I]) commit(snapshot Tick) {
	w := a.world
	for _, t := range w.tables {
		for _, slot := range t.Touched(int64(a.tick)) {
			if row := w.round(t, slot); row != nil {
				a.history.Put(t.Number, slot, row.Identity, w.values, int64(snapshot))
			} else {
				a.history.Remove(t.Number, slot, int64(snapshot))
			}
		}
	}
	for _, t := range w.memories {
		for _, slot := range t.Touched(int64(a.tick)) {
			w.round(t, slot)
		}
	}
}

// round rounds the row in a slot, if there is one, and leaves its values in w.values.
func (w *world) round(t *store.Table, slot int32) *store.Row {
	row := t.At(int(slot))
	if row != nil {
		w.mistakes.check(t.Plan, t.Round(row, w.values))
	}
	return row
}
