package replica

import (
	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// draft is one client's snapshot in the making. All Senders of a History take turns with one.
type draft struct {
	items    []item // in order of key
	entries  []entry
	removals int

	budget, space int // the bits that are left of the link's, and of the parts'
	claims        []claim
	swept         []int32
	sweeps        []sweep
	backlogs      []Backlog

	marks, rows, waits, packet bitpack.Writer
	onTime                     uint64 // the rows that the part has carried since its last wait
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
	key       key
	entry     int32
	base      int64
	from      int32 // the coded row, in codedRows.bits
	bits      int16
	gap       uint16
	action    action
	audience  schema.Audience
	held      bool
	expected  bool
	destroyed bool
	copied    bool // the base is in the Sender's copies
	chosen    bool // by ration
}

// wait leaves an item's action to a later snapshot.
func (it *item) wait(e *entry) { it.action, e.waited, e.behind = keep, e.waited|1, true }

func (it *item) carries() bool { return it.action == update || it.action == create }

// write cuts the draft into parts, and notes in the entries what went out.
func (d *draft) write(s *Sender, snap *Snapshot, emit func([]byte)) {
	sent := s.sentAs(s.number)
	h := s.header()
	// A bit closes each table's marks, and one the waits.
	room := 8*snap.PartSize - maxHeaderBits - snap.Trailer.Len() - len(s.entries) - 1
	items := d.items
	for ; !h.last && h.index < maxParts; h.index++ {
		h.start = h.end
		items, h.end = d.fill(s, items, &h, room)
		h.last = h.end == endOfWorld
		sent.ends[h.index], sent.parts = h.end, h.index+1

		d.packet.Reset()
		h.write(&d.packet)
		d.packet.Splice(&d.marks, 0, d.marks.Len())
		d.packet.Splice(&d.rows, 0, d.rows.Len())
		d.packet.Splice(&d.waits, 0, d.waits.Len())
		d.packet.Splice(snap.Trailer, 0, snap.Trailer.Len())
		emit(d.packet.Bytes())
		if s.history.tally != nil {
			s.history.tally.Total += 8 * int64(len(d.packet.Bytes()))
		}
	}
	s.resize(sent.parts, h.last)
	for i := range items {
		if it := &items[i]; it.action != keep {
			it.wait(&s.entries[it.key.table()][it.entry])
		}
	}
}

// resize learns how many parts' worth of rows fit in a snapshot. Large rows pack badly, and small ones are mostly marks.
// A snapshot that ran out of parts has no last one, and is never whole.
func (s *Sender) resize(used int, fitted bool) {
	if !fitted {
		s.parts = max(s.parts/2, 1)
	} else if used+3 <= maxParts && s.parts < usualParts {
		s.parts++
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

func (d *draft) used() int { return d.marks.Len() + d.rows.Len() + d.waits.Len() }

// fill writes the marks and rows of one part, and returns the items that are left and the end of the part's range.
func (d *draft) fill(s *Sender, items []item, h *header, room int) ([]item, key) {
	const maxMarkBits, maxWaitBits = 4 + 2*slotBits, 2 + 33 + 74
	d.marks.Reset()
	d.rows.Reset()
	d.waits.Reset()
	d.onTime = 0
	if h.index == 0 {
		d.writeBacklogs(&d.marks, s.Tick())
	}
	// A row that is first in a part goes in it, whatever its size.
	end, isFirst := endOfWorld, h.index > 0 || len(d.backlogs) == 0
	for table := h.start.table(); table < len(s.entries) && end == endOfWorld; table++ {
		m, before := marker{w: &d.marks}, d.used()
		entries := s.entries[table]
		for ; len(items) > 0 && items[0].key.table() == table; items = items[1:] {
			if items[0].action == keep && !items[0].expected {
				m.pass(&items[0])
				continue
			}
			n := d.spliceExpected(s, items, entries, room-maxMarkBits)
			m.passed, items = m.passed+uint64(n), items[n:]
			if len(items) == 0 || items[0].key.table() != table {
				break
			}
			it := &items[0]
			if d.used()+int(it.bits)+maxMarkBits+maxWaitBits > room && (it.key != h.start || !isFirst) {
				end = it.key
				break
			}
			m.mark(it)
			d.carry(s, items, entries)
		}
		d.marks.Bool(false)
		if s.history.tally != nil {
			s.history.tally.Tables[table].Total += int64(d.used() - before)
		}
	}
	d.waits.Bool(false)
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
		if e.behind {
			break
		}
		e.carried, e.priority = e.carried|1, 0
		d.rows.Splice(&h.coded.bits, int(it.from), int(it.bits))
	}
	d.onTime += uint64(n)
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
	d.noteWait(s, it, &entries[it.entry])
	s.observe(items[:1])
}

// noteWait tells the client if a row that is carried was held back, and since when if it was at rest before that.
func (d *draft) noteWait(s *Sender, it *item, e *entry) {
	if !e.behind || !s.history.tables[it.key.table()].blends {
		d.onTime++
		return
	}
	rested := e.acked != 0 && e.rested > e.acked
	d.waits.Bool(true)
	d.waits.Uvarint(d.onTime, 0)
	d.waits.Bool(rested)
	if rested {
		d.waits.Uvarint(uint64(s.Tick()-e.rested), orderTick)
	}
	d.onTime = 0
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
	w      *bitpack.Writer
	passed uint64 // held rows since the last flip or removal
	next   int32  // the slot after the last that was named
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
	m.pass(it)
}

func (m *marker) pass(it *item) {
	if it.held {
		m.passed++
	}
}

func (m *marker) begin(kind uint64, bits int) { m.w.Bits(kind<<1|1, bits+1) }
