package replica

import (
	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// codedRows holds the rows that have been coded for the present snapshot, which all Senders share.
type codedRows struct {
	tick      int64
	rows      []codedRow
	before    []codedRow // the last snapshot's
	bits      bitpack.Writer
	preloaded int32
}

// A way is all that a slot's bits depend on, in one snapshot.
type way struct {
	base     int64 // a tick, or 0 for a new row
	code     *code
	gap      uint16 // the ticks from the prior to the base, or 0; it is within the horizon
	audience schema.Audience
	copied   []int64 // begins with the base, if that is not to be taken from the History
}

func (s *Sender) way(it *item) way {
	w := way{base: it.base, code: s.model.code(it.key.table(), it.audience), gap: it.gap, audience: it.audience}
	if it.copied {
		w.copied = s.copies.row(s.entries[it.key.table()][it.entry].copy)
	}
	return w
}

type codedRow struct {
	base       int64
	code       *code
	gap        uint16
	audience   schema.Audience
	used       bool
	bits       int16
	from, next int32
}

const endOfList = -1

// begin starts a snapshot, unless another Sender has.
//
// A client's base stays about as old from one snapshot to the next, so each row that changed is coded at once in the
// ways that were of use last time. That reads the log in order, which misses the cache less than the same work
// does when each client asks for it.
func (h *History) begin(tick int64) {
	c := &h.coded
	if c.tick == tick {
		return
	}
	last := c.tick
	c.tick, c.rows, c.before = tick, c.before[:0], c.rows
	c.bits.Reset()
	for table := range h.tables {
		t := &h.tables[table]
		for number := max(t.fresh, t.log.tail); number < t.log.head; number++ {
			_, index := heading(t.log.entry(number))
			if s := &t.slots[index]; s.codedTick == last && s.alive {
				h.anticipate(keyOf(table, index), s, tick-last)
			}
		}
		t.fresh = t.log.head
	}
}

// Reopen lets rows be Put for a snapshot that some Senders, which make no more, have already made.
func (h *History) Reopen() {
	h.coded.tick = -2
	for table := range h.tables {
		for i := range h.tables[table].slots {
			h.tables[table].slots[i].codedTick = -1
		}
	}
}

func (h *History) anticipate(k key, s *slot, elapsed int64) {
	c, first := &h.coded, s.coded
	s.codedTick, s.coded = c.tick, endOfList
	for i := first; i >= 0 && int(i) < len(c.before); i = c.before[i].next {
		old := &c.before[i]
		if base := old.base + elapsed; old.used && old.gap != 0 && base-int64(old.gap) >= max(s.born, s.oldest) {
			h.encode(k, s, way{base: base, code: old.code, gap: old.gap, audience: old.audience})
		}
	}
}

// preload reads what coding some rows will. Here the cache misses overlap, where the work would wait for each in turn.
func (h *History) preload(table int, interests []Interest) {
	slots, rows, sum := h.tables[table].slots, h.coded.rows, int32(0)
	for i := range interests {
		if index := int(interests[i].Slot); index < len(slots) {
			if first := uint(slots[index].coded); first < uint(len(rows)) {
				sum += rows[first].from + rows[first-min(first, 2)].from
			}
		}
	}
	h.coded.preloaded = sum
}

// code notes in the items that carry a row where its bits are, until they have overspent a budget, and returns what is
// left of that. It always codes the first. The work is done once, however many clients ask.
func (s *Sender) code(items []item, budget int) int {
	h, c := s.history, &s.history.coded
	for n := 0; n < len(items) && (budget >= 0 || n == 0); n++ {
		it := &items[n]
		if !it.carries() {
			continue
		}
		row := &h.tables[it.key.table()].slots[it.key.slot()]
		if row.codedTick != c.tick {
			row.codedTick, row.coded = c.tick, endOfList
		}
		r := c.find(row.coded, it, s.model.code(it.key.table(), it.audience))
		if r == nil {
			r = h.encode(it.key, row, s.way(it))
		}
		it.from, it.bits, r.used = r.from, r.bits, true
		budget -= it.cost()
	}
	return budget
}

func (c *codedRows) find(first int32, it *item, in *code) *codedRow {
	for i := first; i != endOfList; i = c.rows[i].next {
		if r := &c.rows[i]; r.base == it.base && r.gap == it.gap && r.audience == it.audience && r.code == in {
			return r
		}
	}
	return nil
}

// encode makes a slot's bits in one more way, and heads its list with them if another viewer could use them. A new
// row's begin with its identity.
func (h *History) encode(k key, s *slot, w way) *codedRow {
	c, t := &h.coded, &h.tables[k.table()]
	from := c.bits.Len()
	if w.base == 0 {
		t.identities[k.slot()].write(&c.bits, c.tick)
	}
	var x entropy.Context
	row := t.context(&x, k.slot(), w, c.tick)
	w.code.Write(&c.bits, t.Forms[w.audience], row, &x, nil)
	c.rows = append(c.rows, codedRow{
		base: w.base, code: w.code, gap: w.gap, audience: w.audience,
		from: int32(from), bits: int16(c.bits.Len() - from), next: s.coded,
	})
	if !w.code.private {
		s.coded = int32(len(c.rows) - 1)
	}
	return &c.rows[len(c.rows)-1]
}

// context returns a slot's row, and sets x to what it is coded against.
func (t *tableHistory) context(x *entropy.Context, index int32, w way, tick int64) []int64 {
	l, number := &t.log, t.slots[index].newest
	from, n := t.offset[w.audience], len(t.Forms[w.audience].Columns)
	row := l.record(index, number)[from:][:n]
	x.Tick, x.BaseTick = tick, w.base
	if w.copied != nil {
		x.Base = w.copied[:n]
	} else if w.base != 0 {
		number = l.back(number, w.base)
		x.Base = l.record(index, number)[from:][:n]
	}
	if w.gap != 0 {
		x.PriorTick = w.base - int64(w.gap)
		x.Prior = l.record(index, l.back(number, x.PriorTick))[from:][:n]
	}
	return row
}
