package replica

import (
	"cmp"
	"slices"
)

// Drawn fills row with what Receiver.Draw gave for a slot at a moment, when the client's newest snapshot was the one
// at tick newest. It reports false if the client did not have the slot's present row then.
//
// It needs no word from the client beyond its acknowledgements: they tell which snapshots arrived, and the entry tells
// which of those carried the row. A client that withheld them could freeze its targets, so a row that stood still since
// before the floor tick, or crept from long before it, is given as it was at the floor.
func (s *Sender) Drawn(row []int64, table int, index int32, moment float64, newest, floor int64) bool {
	t := &s.history.tables[table]
	slot := t.live(index)
	i, found := slices.BinarySearchFunc(s.entries[table], index, func(e entry, index int32) int {
		return cmp.Compare(e.slot, index)
	})
	if slot == nil || !found {
		return false
	}
	from, to, ok := s.bracket(&s.entries[table][i], keyOf(table, index), moment, newest)
	if !ok || from < slot.born {
		return false
	}
	if from < floor && (to == 0 || to-from > s.history.layout.Horizon/4) {
		from, to = floor, 0
	}
	audience := slot.identity.audience(s.viewer)
	start := t.at(slot, from, audience)
	if start == nil { // deferred for longer than the horizon, so the oldest version is the nearest there is
		start = t.form(slot.past.record(slot.past.len()-1), audience)
	}
	t.Forms[audience].Expand(row, start)
	if end := t.at(slot, to, audience); to != 0 && end != nil {
		next := s.history.projected
		t.Forms[audience].Expand(next, end)
		t.Blend(row, next, share(moment, from, to))
	}
	return true
}

// bracket returns the ticks between which the client was moving a row at a moment. If it stood still, to is 0.
func (s *Sender) bracket(e *entry, k key, moment float64, newest int64) (from, to int64, ok bool) {
	oldest := newest
	for age := range min(s.number-s.first, recall) {
		sent := s.sentAs(s.number - age)
		if oldest = sent.tick; sent.tick > newest || !sent.reached(k) {
			continue
		}
		carried, removed := e.carried>>age&1 != 0, e.removed>>age&1 != 0
		later := float64(sent.tick) > moment
		switch {
		case later && carried:
			from, to = 0, sent.tick
		case later && removed:
			from, to = 0, 0
		case carried || removed:
			return cmp.Or(from, sent.tick), to, carried
		case from == 0 && !sent.deferred.has(k.table()):
			from = sent.tick
		}
	}
	// No remembered snapshot before the moment mentioned the row, so the client had it only if it came earlier still.
	return cmp.Or(from, min(e.acked, oldest)), to, e.acked != 0 && e.offered < oldest
}
