package store

import "github.com/riposte-net/riposte/internal/replica"

// journal is what only the authority's copy of a table needs: which slots are free, and which were touched.
type journal struct {
	generations []uint32 // by slot
	vacant      []vacancy
	head        int // vacant is a queue that starts here

	touched []int32
	marked  bitset
}

type vacancy struct {
	slot     int32
	reusable int64 // the tick from which it is
}

// Touch marks a slot for Touched.
func (t *Table) Touch(slot int32) {
	if j := &t.journal; !j.marked.has(slot) {
		j.marked.add(slot)
		j.touched = append(j.touched, slot)
	}
}

// Spawn makes a row in a free slot, or returns nil if the table is full. An identity that was not predicted gets the
// slot's next generation.
func (t *Table) Spawn(identity replica.Identity, tick int64) *Row {
	j := &t.journal
	slot := int32(len(j.generations))
	full := len(j.generations) >= t.Limit
	switch {
	case j.head < len(j.vacant) && (full || j.vacant[j.head].reusable <= tick):
		slot = j.vacant[j.head].slot
		if j.head++; 2*j.head >= len(j.vacant) {
			j.vacant, j.head = j.vacant[:copy(j.vacant, j.vacant[j.head:])], 0
		}
	case full:
		return nil
	default:
		j.generations = append(j.generations, 0)
	}
	if j.generations[slot] = max(j.generations[slot]+1, 1); identity.Born == 0 {
		identity.Generation = j.generations[slot]
	}
	t.Touch(slot)
	return t.Put(slot, identity)
}

// SlotOf is Find for a caller that needs only the slot, and spares it a visit to the row.
func (t *Table) SlotOf(id uint64) (slot int32, found bool) {
	if id&predictedID != 0 {
		if r := t.Find(id); r != nil {
			return r.Slot, true
		}
		return 0, false
	}
	slot, generations := int32(id&(replica.MaxSlots-1)), t.journal.generations
	return slot, int(slot) < len(generations) && t.live.has(slot) &&
		id>>24 == uint64(t.Number)<<32|uint64(generations[slot])
}

// Despawn removes a row that Spawn made. Unless the table fills up, its slot rests until the given tick, while clients
// still draw the row.
func (t *Table) Despawn(r *Row, reusable int64) {
	if int(r.Slot) < len(t.journal.generations) {
		t.journal.vacant = append(t.journal.vacant, vacancy{r.Slot, reusable})
	}
	t.Touch(r.Slot)
	t.Remove(r)
}

// Round brings a row's data to the precision of its columns, and leaves its values in scratch. It returns the first
// column that was out of range, or schema.Fine.
func (t *Table) Round(r *Row, scratch []int64) int {
	clamped := t.Pack(scratch, r.Data)
	t.Unpack(r.Data, scratch)
	return clamped
}

// Touched ends a tick, and returns the slots that were touched in it. They are valid until the next Touch.
func (t *Table) Touched() []int32 {
	j := &t.journal
	touched := j.touched
	for _, slot := range touched {
		j.marked.remove(slot)
	}
	j.touched = j.touched[:0]
	t.Recycle()
	return touched
}
