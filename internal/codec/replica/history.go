package replica

import (
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// History is the authority's record of the world at recent snapshots. It keeps only the rows that changed, in the
// forms in which they are sent.
type History struct {
	layout Layout
	tables []tableHistory
	coded  codedRows

	samples *Samples
	tally   *Tally

	projected []int64
	draft     draft
	passing   mirror
}

type tableHistory struct {
	Table
	slots      []slot
	identities []Identity // beside the slots
	ended      lives
	log        log
	fresh      int64 // the log's first record since the last snapshot
	// A record is the form for everyone and then, if it differs, the owner's.
	offset [2]int

	all      []Interest // every live slot, unless stale
	allStale bool

	blends  bool      // it has a Lerp column
	mirrors []*mirror // spare ones
}

// A slot is what every viewer needs to know of a row. It fills one cache line.
type slot struct {
	trail
	changed [2]int64 // the last tick at which each audience's form did
	born    int64    // when the identity last changed

	codedTick int64
	coded     int32 // heads a list of codedRows, if codedTick is the present

	owner uint32
	alive bool
}

// NewHistory returns the history of an empty world.
func NewHistory(layout Layout) *History {
	h := &History{layout: layout, projected: make([]int64, 2*schema.MaxColumns)}
	for _, table := range layout.Tables {
		public := len(table.Forms[schema.Everyone].Columns)
		t := tableHistory{Table: table, log: log{width: public, public: public}}
		if owner := table.Forms[schema.Owner]; owner != table.Forms[schema.Everyone] {
			t.offset[schema.Owner] = t.log.width
			t.log.width += len(owner.Columns)
		}
		t.blends = slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.Lerp })
		h.tables = append(h.tables, t)
	}
	h.passing.past.width = versionWords
	return h
}

// Holds reports whether a slot's latest record is of a live row with an identity.
func (h *History) Holds(table int, index int32, id Identity) bool {
	t := &h.tables[table]
	return int(index) < len(t.slots) && t.slots[index].alive && t.identities[index] == id
}

// Put records a row as it stands for the snapshot at tick, which must not have been sent yet. Ticks start at 1.
func (h *History) Put(table int, index int32, id Identity, row []int64, tick int64) {
	t := &h.tables[table]
	for int(index) >= len(t.slots) {
		t.slots, t.identities = append(t.slots, slot{}), append(t.identities, Identity{})
		t.log.floors = append(t.log.floors, make([]int64, t.log.width)...)
		t.log.floorTicks = append(t.log.floorTicks, 0)
	}
	t.log.expire(tick-h.layout.Horizon, t.slots)
	s := &t.slots[index]
	if !s.alive {
		s.alive, t.allStale = true, true
	} else if t.identities[index] != id {
		h.end(t, index, tick)
	}
	var last []int64
	if s.oldest == 0 || t.identities[index] != id {
		t.identities[index], s.owner, s.born = id, id.Owner, tick
	} else {
		last = t.log.at(index, &s.trail, tick)
	}

	record, changed := h.projected[:t.log.width], false
	for audience, form := range t.Forms {
		if audience > 0 && form == t.Forms[0] {
			s.changed[audience] = s.changed[0]
			break
		}
		part := t.form(record, schema.Audience(audience))
		form.Project(part, row)
		if s.born == tick || !slices.Equal(part, t.form(last, schema.Audience(audience))) {
			s.changed[audience], changed = tick, true
		}
	}
	if changed {
		t.log.put(index, &s.trail, tick, record)
	}
}

// Remove records that a slot's row was destroyed before the snapshot at tick.
func (h *History) Remove(table int, index int32, tick int64) {
	if t := &h.tables[table]; t.live(index) != nil {
		h.end(t, index, tick)
		t.slots[index].alive, t.allStale = false, true
	}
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

// at returns a slot's row as it stood at a tick, or the oldest that is known.
func (t *tableHistory) at(index int32, tick int64, audience schema.Audience) []int64 {
	return t.form(t.log.at(index, &t.slots[index].trail, tick), audience)
}
