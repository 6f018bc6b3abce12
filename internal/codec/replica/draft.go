package replica

import (
	"cmp"
	"math"
	"slices"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// draft is one client's snapshot in the making. All Senders of a History take turns with one.
type draft struct {
	items   []item // in order of key
	entries []entry
	waiting []claim

	marks, rows, packet bitpack.Writer
}

type action uint8

const (
	keep action = iota
	update
	create
	remove
)

// An item is a row that the client holds, or that needs an action.
type item struct {
	key        key
	entry      int32
	base       int64
	from, bits int32 // the coded row, in codedRows.bits
	gap        uint16
	action     action
	audience   schema.Audience
	held       bool
	expected   bool
	destroyed  bool
	copied     bool // the base is in the Sender's copies
}

func (it *item) carries() bool { return it.action == update || it.action == create }

// A claim is an item that competes for the budget.
type claim struct {
	priority float32
	item     int32
}

// cost returns about how many bits sending an item takes, once it is coded.
func (it *item) cost() int {
	const perCreate = 12
	if it.action == create {
		return int(it.bits) + perCreate
	}
	return int(it.bits)
}

// choose codes the rows that fit in the budget, and defers the rest.
func (d *draft) choose(s *Sender, snap *Snapshot) {
	// A quarter of the parts are left for marks, and for the space that is lost at each part's end.
	budget := 8 * min(snap.Budget, snap.PartSize*maxParts*3/4)
	s.rationed = s.code(d.items, budget) < 0
	if s.rationed {
		d.ration(s, budget)
	}
}

// ration spends a budget that is too small on the rows that have waited longest, by their weights.
func (d *draft) ration(s *Sender, budget int) {
	const perChoice = 4 // what it costs, on average, to mark a choice that follows no pattern
	d.waiting = d.waiting[:0]
	for i := range d.items {
		switch it := &d.items[i]; {
		case !it.carries():
		case it.audience == schema.Owner || s.history.tables[it.key.table()].Urgent || s.promised(it.key):
			budget = s.code(d.items[i:i+1], budget)
		case s.need(it.key) != nil:
			d.waiting = append(d.waiting, claim{float32(math.Inf(1)), int32(i)})
		default:
			d.waiting = append(d.waiting, claim{s.entries[it.key.table()][it.entry].priority, int32(i)})
		}
	}
	slices.SortFunc(d.waiting, func(a, b claim) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.item, b.item))
	})
	for rank, c := range d.waiting {
		it := &d.items[c.item]
		if budget >= 0 || rank == 0 {
			budget = s.code(d.items[c.item:c.item+1], budget) - perChoice
		}
		if budget < 0 && rank > 0 {
			it.action = keep
			s.sentAs(s.number).deferred.add(it.key.table())
		}
	}
}

// write cuts the draft into parts, and notes in the entries what went out.
func (d *draft) write(s *Sender, snap *Snapshot, emit func([]byte)) {
	sent := s.sentAs(s.number)
	h := s.header()
	// Each table's opening and closing take up to three bits.
	room := 8*snap.PartSize - maxHeaderBits - snap.Trailer.Len() - 3*len(s.entries)
	for items := d.items; !h.last; h.index++ {
		h.start = h.end
		items, h.end = d.fill(s, items, h.start, room)
		h.last = h.end == endOfWorld || h.index == maxParts-1
		sent.ends[h.index], sent.parts = h.end, h.index+1

		d.packet.Reset()
		h.write(&d.packet)
		d.packet.Splice(&d.marks, 0, d.marks.Len())
		d.packet.Splice(&d.rows, 0, d.rows.Len())
		d.packet.Splice(snap.Trailer, 0, snap.Trailer.Len())
		emit(d.packet.Bytes())
		if s.history.tally != nil {
			s.history.tally.Total += 8 * int64(len(d.packet.Bytes()))
		}
	}
}

func (d *draft) probe(s *Sender, emit func([]byte)) {
	h := s.header()
	h.probe = true
	d.packet.Reset()
	h.write(&d.packet)
	emit(d.packet.Bytes())
}

func (s *Sender) header() header {
	return header{
		base: s.base.Number, numbers: s.number - s.base.Number, ticks: s.Tick() - s.base.Tick,
		place: s.place, withholding: s.withholding,
	}
}

func (d *draft) used() int { return d.marks.Len() + d.rows.Len() }

// fill writes the marks and rows of one part, and returns the items that are left and the end of the part's range.
func (d *draft) fill(s *Sender, items []item, start key, room int) ([]item, key) {
	const maxMarkBits = 4 + 2*slotBits
	d.marks.Reset()
	d.rows.Reset()
	sent, end := s.sentAs(s.number), endOfWorld
	for table := start.table(); table < len(s.entries) && end == endOfWorld; table++ {
		m, before := marker{w: &d.marks, complete: !sent.deferred.has(table)}, d.used()
		entries := s.entries[table]
		for ; len(items) > 0 && items[0].key.table() == table; items = items[1:] {
			n := d.spliceExpected(s, items, entries, room-maxMarkBits)
			m.passed, items = m.passed+uint64(n), items[n:]
			if len(items) == 0 || items[0].key.table() != table {
				break
			}
			it := &items[0]
			if d.used()+int(it.bits)+maxMarkBits > room && it.key != start {
				end = it.key
				break
			}
			m.mark(it)
			d.carry(s, items, entries)
		}
		m.close()
		if s.history.tally != nil {
			s.history.tally.Tables[table].Total += int64(d.used() - before)
		}
	}
	return items, end
}

// spliceExpected carries the leading items of a table that need no mark, as far as there is room, and counts them.
func (d *draft) spliceExpected(s *Sender, items []item, entries []entry, room int) (n int) {
	h, next := s.history, keyOf(items[0].key.table()+1, 0)
	for room -= d.used(); n < len(items); n++ {
		it := &items[n]
		room -= int(it.bits)
		if room < 0 || it.action != update || !it.expected || it.key >= next {
			break
		}
		e := &entries[it.entry]
		e.carried, e.priority = e.carried|1, 0
		d.rows.Splice(&h.coded.bits, int(it.from), int(it.bits))
	}
	s.observe(items[:n])
	return n
}

// carry writes the first item's row.
func (d *draft) carry(s *Sender, items []item, entries []entry) {
	it := &items[0]
	entries[it.entry].note(it.action, s.history.coded.tick)
	switch it.action {
	case update:
		d.rows.Splice(&s.history.coded.bits, int(it.from), int(it.bits))
	case create:
		d.marks.Splice(&s.history.coded.bits, int(it.from), int(it.bits))
	default:
		return
	}
	s.observe(items[:1])
}

func (e *entry) note(a action, tick int64) {
	switch a {
	case create:
		if e.carried&2 == 0 {
			e.offers = 0
		}
		e.offered, e.offers = tick, min(e.offers+1, maxOffers)
		fallthrough
	case update:
		e.carried, e.priority = e.carried|1, 0
	case remove:
		e.removed |= 1
	}
}

// marker writes one table's marks.
type marker struct {
	w        *bitpack.Writer
	complete bool
	opened   bool
	passed   uint64 // held rows since the last flip or removal
	next     int32  // the slot after the last that was named
}

func (m *marker) mark(it *item) {
	switch {
	case it.action == create || it.action == remove && !it.held:
		m.begin(0b11, 2)
		m.w.Uvarint(uint64(it.key.slot()-m.next), orderSlot)
		m.next = it.key.slot() + 1
		m.w.Bool(it.action == create)
		m.w.Bool(it.destroyed || it.base != 0)
	case it.action == remove:
		m.begin(0b01, 2)
		m.w.Uvarint(m.passed, orderRemove)
		m.w.Bool(it.destroyed)
		m.passed = 0
		return
	case it.expected != (it.action == update):
		m.begin(0, 1)
		m.w.Uvarint(m.passed, orderFlip)
		m.passed = 0
		return
	}
	if it.held {
		m.passed++
	}
}

func (m *marker) begin(kind uint64, bits int) {
	m.open()
	m.w.Bits(kind<<1|1, bits+1)
}

func (m *marker) open() {
	if !m.opened {
		m.w.Bool(false)
		m.w.Bool(m.complete)
		m.opened = true
	}
}

func (m *marker) close() {
	if !m.opened && m.complete {
		m.w.Bool(true)
		return
	}
	m.open()
	m.w.Bool(false)
}
