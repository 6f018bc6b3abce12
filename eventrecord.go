package riposte

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/events"
)

// A checkpoint holds the events that some player has given no receipt for, in a table for each type. A row is an
// eventRecord, a bit for each seat that waits for it, and the event.

type eventRecord struct {
	number, term, level     uint64
	order                   events.Order
	from, to                PlayerID
	ordinal                 uint8
	predicted, guarded, gap bool
}

func (e *eventRecord) Describe(f *Fields) {
	wide(f, &e.number)
	wide(f, &e.term)
	wide(f, &e.level)
	Int(f, &e.order, 0, events.OrderOf(replica.MaxTick, false))
	Who(f, &e.from)
	Who(f, &e.to)
	Int(f, &e.ordinal, 0, 255)
	Bool(f, &e.predicted)
	Bool(f, &e.guarded)
	Bool(f, &e.gap)
}

const seatsPerColumn = 32

func (r *rules) seatColumns() int { return (r.maxSeats + seatsPerColumn - 1) / seatsPerColumn }

func (r *recorder) eventTable(w *world, s *stream) checkpoint.Table {
	seats := slices.Repeat([]schema.Column{{Name: "seats", Max: 1<<seatsPerColumn - 1}}, w.rules.seatColumns())
	return checkpoint.Table{
		Name: "backlog of " + s.Name, Columns: slices.Concat(r.event.Columns, seats, s.Columns), Limit: replica.MaxSlots,
		Books: true,
	}
}

func (a *Authority[W, I]) captureEvents() {
	r, width := a.recorder, a.rules.seatColumns()
	for kind := range r.waiting {
		size := len(a.events.Entries(kind)) * width
		r.waiting[kind] = slices.Grow(r.waiting[kind][:0], size)[:size]
		clear(r.waiting[kind])
	}
	for n := range a.seats {
		if backlog := a.seats[n].events; backlog != nil {
			for _, e := range backlog.All() {
				r.waiting[e.Type][e.Slot*width+n/seatsPerColumn] |= 1 << (n % seatsPerColumn)
			}
		}
	}
	for kind, waiting := range r.waiting {
		for slot, e := range a.events.Entries(kind) {
			if !e.Held() {
				r.image.Remove(r.events+kind, slot)
				continue
			}
			r.event.row = eventRecord{
				e.Number, e.Term, e.Level, e.Order, PlayerID(e.From), PlayerID(e.To), e.Ordinal, e.Predicted, e.Guarded, e.Gap,
			}
			row := append(append(r.event.pack(r.values), waiting[slot*width:][:width]...), e.Values...)
			r.image.Put(r.events+kind, slot, replica.Identity{}, row)
		}
	}
}

// loadEvents fills the seats' backlogs. It passes over a type that has changed since the checkpoint.
func (a *Authority[W, I]) loadEvents(l *loader) {
	type loaded struct {
		eventRecord
		kind          int
		seats, values []int64
	}
	var all []loaded
	for kind := range a.world.events {
		table, found := l.from.Schema.Find(l.image.Schema.Tables[l.events+kind])
		for slot := 0; found && slot < l.from.Slots(table); slot++ {
			if _, values, ok := l.from.Row(table, slot); ok {
				rest, width := values[len(l.event.Columns):], a.rules.seatColumns()
				all = append(all, loaded{l.event.unpack(values), kind, rest[:width], rest[width:]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b loaded) int { return cmp.Compare(a.number, b.number) })
	for _, it := range all {
		e := a.events.New(it.kind)
		e.Term, e.Order, e.Level, e.Gap = it.term, min(it.order, events.OrderOf(int64(a.tick+1), false)), it.level, it.gap
		e.From, e.To, e.Predicted, e.Ordinal = uint32(it.from), uint32(it.to), it.predicted, it.ordinal
		copy(e.Values, it.values)
		if it.guarded {
			a.events.Guard(e)
		}
		for n := range a.seats {
			if backlog := a.seats[n].events; backlog != nil && it.seats[n/seatsPerColumn]>>(n%seatsPerColumn)&1 != 0 {
				backlog.Add(e)
			}
		}
		a.events.Release(e)
	}
}
