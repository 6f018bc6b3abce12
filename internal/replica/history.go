package replica

import (
	"slices"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/entropy"
	"github.com/riposte-net/riposte/internal/schema"
)

// History is the authority's record of the world at recent snapshots. It keeps only the rows that changed, in the
// forms in which they are sent.
type History struct {
	layout Layout
	tables []tableHistory

	// Rows coded for the present snapshot, which all Senders share.
	codedTick int64
	coded     []codedRow
	bits      bitpack.Writer

	samples *Samples
	tally   *Tally

	projected []int64
	draft     draft
}

type tableHistory struct {
	Table
	slots []slot
	// A record is the form for everyone and then, if it differs, the owner's.
	offset [2]int
	width  int

	all      []Interest // every live slot, unless stale
	allStale bool
}

type slot struct {
	past     versions
	changed  [2]int64 // the last tick at which each audience's form did
	born     int64    // when the identity last changed
	identity Identity
	alive    bool

	codedTick int64
	coded     int32 // heads a list in History.coded, if codedTick is the present
}

// A codedRow is one way to send a slot in the present snapshot.
type codedRow struct {
	base, prior int64 // ticks, or 0
	from, bits  int32
	next        int32
	model       int32
	audience    schema.Audience
}

const endOfList = -1

// NewHistory returns the history of an empty world.
func NewHistory(layout Layout) *History {
	h := &History{layout: layout, projected: make([]int64, 2*schema.MaxColumns)}
	for _, table := range layout.Tables {
		t := tableHistory{Table: table, width: len(table.Forms[schema.Everyone].Columns)}
		if owner := table.Forms[schema.Owner]; owner != table.Forms[schema.Everyone] {
			t.offset[schema.Owner] = t.width
			t.width += len(owner.Columns)
		}
		h.tables = append(h.tables, t)
	}
	return h
}

// Put records a row as it stands for the snapshot at tick, which must not have been sent yet. Ticks start at 1.
func (h *History) Put(table int, index int32, id Identity, row []int64, tick int64) {
	t := &h.tables[table]
	for int(index) >= len(t.slots) {
		t.slots = append(t.slots, slot{past: versions{width: int32(t.width)}})
	}
	s := &t.slots[index]
	if !s.alive {
		s.alive, t.allStale = true, true
	}
	isNew := s.past.len() == 0 || s.identity != id
	if isNew {
		s.identity, s.born = id, tick
	}

	record, changed := h.projected[:t.width], false
	for audience, form := range t.Forms {
		if audience > 0 && form == t.Forms[0] {
			s.changed[audience] = s.changed[0]
			break
		}
		part := t.form(record, schema.Audience(audience))
		form.Project(part, row)
		if isNew || !slices.Equal(part, t.form(s.past.record(0), schema.Audience(audience))) {
			s.changed[audience], changed = tick, true
		}
	}
	if !changed {
		return
	}
	if s.past.len() == 0 || s.past.tick(0) != tick {
		s.past.push(tick, s.past.startedBy(1, tick-h.layout.Horizon))
	}
	copy(s.past.record(0), record)
}

// Remove records that a slot's row was destroyed.
func (h *History) Remove(table int, index int32) {
	if t := &h.tables[table]; t.live(index) != nil {
		t.slots[index].alive, t.allStale = false, true
	}
}

// Holds reports whether a slot's live row has an identity.
func (h *History) Holds(table int, index int32, id Identity) bool {
	s := h.tables[table].live(index)
	return s != nil && s.identity == id
}

// All returns every live row of a table, as the interests of a viewer who sees everything.
func (h *History) All(table int) []Interest {
	t := &h.tables[table]
	if t.allStale {
		t.all, t.allStale = t.all[:0], false
		for i := range t.slots {
			if t.slots[i].alive {
				t.all = append(t.all, Interest{Slot: int32(i), Weight: 1})
			}
		}
	}
	return t.all
}

func (t *tableHistory) live(index int32) *slot {
	if int(index) < len(t.slots) && t.slots[index].alive {
		return &t.slots[index]
	}
	return nil
}

func (t *tableHistory) form(record []int64, audience schema.Audience) []int64 {
	return record[t.offset[audience]:][:len(t.Forms[audience].Columns)]
}

// at returns a slot's row as it stood at a tick, or nil if that is too long ago.
func (t *tableHistory) at(s *slot, tick int64, audience schema.Audience) []int64 {
	age := s.past.find(tick)
	if age == s.past.len() {
		return nil
	}
	return t.form(s.past.record(age), audience)
}

// context returns an item's row, and what it is coded against.
func (t *tableHistory) context(s *slot, it *item, tick int64) ([]int64, entropy.Context) {
	x := entropy.Context{Tick: tick, BaseTick: it.base, PriorTick: it.prior}
	if it.base != 0 {
		x.Base = t.at(s, it.base, it.audience)
	}
	if it.prior != 0 {
		x.Prior = t.at(s, it.prior, it.audience)
	}
	return t.form(s.past.record(0), it.audience), x
}

// code notes in an item where in h.bits its row is, coded against its base and prior. With no base it is coded as new,
// identity included. The work is done once, however many clients ask.
func (h *History) code(m *Model, it *item, tick int64) {
	if h.codedTick != tick {
		h.codedTick, h.coded = tick, h.coded[:0]
		h.bits.Reset()
	}
	t := &h.tables[it.key.table()]
	s := &t.slots[it.key.slot()]
	if s.codedTick != tick {
		s.codedTick, s.coded = tick, endOfList
	}
	for i := s.coded; i != endOfList; i = h.coded[i].next {
		if c := &h.coded[i]; c.base == it.base && c.prior == it.prior && c.audience == it.audience && c.model == m.id() {
			it.from, it.bits = c.from, c.bits
			return
		}
	}

	if it.from = int32(h.bits.Len()); it.base == 0 {
		s.identity.write(&h.bits, tick)
	}
	row, x := t.context(s, it, tick)
	m.code(it.key.table(), it.audience).Write(&h.bits, t.Forms[it.audience], row, &x, nil)
	it.bits = int32(h.bits.Len()) - it.from
	h.coded = append(h.coded, codedRow{it.base, it.prior, it.from, it.bits, s.coded, m.id(), it.audience})
	s.coded = int32(len(h.coded) - 1)
}
