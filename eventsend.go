package riposte

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// maxUnacknowledged is how many bytes of events may be on their way to a player before the rest wait in their backlog.
const maxUnacknowledged = 1 << 20

func (w *world) eventTypes() (types []events.Type) {
	for _, s := range w.events {
		types = append(types, events.Type{Plan: s.Plan, Lasting: s.lasting})
	}
	return types
}

// logEvents adds the tick's events so far to the backlogs of those of some seats whom they reach.
func (a *Authority[W, I]) logEvents(seats []seat[I]) {
	w := &a.world.world
	phase, player := w.phase, w.player
	w.enter(viewing, 0)
	for _, replaced := range [...]bool{true, false} {
		for _, s := range w.events {
			for i := range s.items {
				if it := &s.items[i]; (it.level.serial != w.level.serial) == replaced {
					a.logEvent(seats, s, it, events.OrderOf(int64(w.tick), replaced))
				}
			}
		}
	}
	w.enter(phase, player)
}

func (a *Authority[W, I]) logEvent(seats []seat[I], s *stream, it *streamItem, order events.Order) {
	e := a.events.New(s.number)
	e.Term, e.Order, e.Level, e.Serial = a.term, order, it.level.name, it.level.serial
	e.From, e.To, e.Predicted, e.Ordinal = uint32(it.from), uint32(it.to), it.predicted, it.ordinal
	a.world.mistakes.check(s.Plan, s.Pack(e.Values, it.data))
	if s.reaches == nil && it.to == 0 && a.namesSecret(e) {
		a.events.Guard(e)
	}
	for i := range seats {
		seat := &seats[i]
		if seat.events == nil || it.to != 0 && it.to != seat.id {
			continue
		}
		if it.from != seat.id && it.to != seat.id && s.reaches != nil && !s.reaches(seat.id, it) {
			continue
		}
		if !seat.events.Add(e) {
			a.world.mistakes.add(fmt.Sprint("player ", seat.id), "fell 32 MiB of events behind, and missed them: "+
				"emit fewer or filter them, and keep in rows what a player must know")
		}
	}
	a.events.Release(e)
}

// named calls row with each row that an event refers to in a form, and player with each player, whose Predict emitted
// it too. It stops, and reports false, as soon as either does.
func (a *Authority[W, I]) named(
	e *events.Entry, audience schema.Audience, row func(*store.Table, uint64) bool, player func(PlayerID) bool,
) bool {
	w := a.world
	for _, ref := range w.events[e.Type].References {
		id := ref.Value(e.Values)
		switch table := store.TableOf(id); {
		case id == 0 || w.events[e.Type].Columns[ref.Column].Audience > audience:
		case ref.ToPlayer && !player(PlayerID(id)):
			return false
		case !ref.ToPlayer && table < len(w.tables) && !row(w.tables[table], id):
			return false
		}
	}
	return e.From == 0 || player(PlayerID(e.From))
}

func isSecretTable(t *store.Table) bool { return t.Secret }

func (a *Authority[W, I]) namesSecret(e *events.Entry) bool {
	return !a.named(e, schema.Everyone,
		func(t *store.Table, _ uint64) bool { return !t.Secret },
		func(PlayerID) bool { return !slices.ContainsFunc(a.world.seated, isSecretTable) })
}

// screenEvents takes out of a seat's backlog the events that name what is hidden from it. The interests are the rows
// that it is being shown, or nil to go by its last snapshot.
func (a *Authority[W, I]) screenEvents(s *seat[I], interests [][]replica.Interest) {
	sees := func(t *store.Table, slot int32, row replica.Identity) bool {
		saw := s.peer != nil && s.peer.stream != nil && s.peer.stream.Sees(t.Number, slot, row)
		if live := t.At(int(slot)); interests == nil || live == nil || live.Identity != row {
			return saw || PlayerID(row.Owner) == s.id
		}
		i, shown := slices.BinarySearchFunc(interests[t.Number], slot, func(i replica.Interest, slot int32) int {
			return cmp.Compare(i.Slot, slot)
		})
		return shown && (saw || !interests[t.Number][i].Fringe)
	}
	seesRow := func(t *store.Table, id uint64) bool {
		slot, row, found := t.Locate(id)
		return !t.Secret || found && sees(t, slot, row)
	}
	seesPlayer := func(id PlayerID) bool {
		hasRows := id.Seat() >= 0 && id.Seat() < a.rules.maxPlayers
		return !hasRows || !slices.ContainsFunc(a.world.seated, isSecretTable) ||
			slices.ContainsFunc(a.world.seated, func(t *store.Table) bool {
				return t.Secret && sees(t, int32(id.Seat()), replica.Identity{Owner: uint32(id)})
			})
	}
	s.events.Screen(func(e *events.Entry) bool {
		return PlayerID(e.From) == s.id || a.named(e, schema.Everyone, seesRow, seesPlayer)
	})
}

// namedSlots calls f with the live rows that an event names, and reports whether it was true of all.
func (a *Authority[W, I]) namedSlots(e *events.Entry, viewer PlayerID, f func(table int, slot int32) bool) bool {
	row := func(t *store.Table, id uint64) bool {
		slot, found := t.SlotOf(id)
		return !found || f(t.Number, slot)
	}
	player := func(id PlayerID) bool {
		return !slices.ContainsFunc(a.world.seated, func(t *store.Table) bool {
			return ofPlayer(t, id) != nil && !f(t.Number, int32(id.Seat()))
		})
	}
	return e.Gap || a.named(e, e.Audience(uint32(viewer)), row, player)
}

// hurryNamedRows has the coming snapshot carry the rows that a seat's next events wait for.
func (a *Authority[W, I]) hurryNamedRows(s *seat[I]) {
	for _, e := range s.events.Next() {
		a.namedSlots(e, s.id, func(table int, slot int32) bool {
			s.peer.stream.Need(table, slot)
			return true
		})
	}
}

// sendEvents follows a snapshot with the events that it backs.
func (a *Authority[W, I]) sendEvents(s *seat[I]) {
	p := s.peer
	p.eventBytes = 0
	progress := p.conn.Progress(controlChannel)
	if s.events.Congested() || progress.Queued-progress.Acknowledged > maxUnacknowledged {
		return
	}
	a.writeEvents(s, func(e *events.Entry) bool {
		return a.namedSlots(e, s.id, func(table int, slot int32) bool { return p.stream.Backs(table, slot, e.Order.Tick()) })
	})
}

// sendLastEvents sends a player all that is left of their level's events, without waiting for any row.
func (a *Authority[W, I]) sendLastEvents(s *seat[I]) {
	if s.peer == nil || s.peer.stream == nil {
		return
	}
	a.screenEvents(s, nil)
	for a.writeEvents(s, func(e *events.Entry) bool { return e.Serial <= s.peer.level.serial }) {
	}
}

func (a *Authority[W, I]) writeEvents(s *seat[I], ready func(*events.Entry) bool) bool {
	w := &a.writer
	w.Reset()
	w.Bits(kindEvents, 8)
	if !s.events.Write(w, int64(a.tick), s.peer.level.name, ready) {
		return false
	}
	s.peer.send(w.Bytes())
	s.peer.eventBytes += len(w.Bytes())
	return true
}

// flushEvents gives some seats their last events, those of the tick so far too, before their connections close.
func (a *Authority[W, I]) flushEvents(seats []seat[I]) {
	if !a.broken {
		a.logEvents(seats)
	}
	for i := range seats {
		a.sendLastEvents(&seats[i])
	}
}
