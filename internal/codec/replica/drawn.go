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
	move, ok := s.spanOf(&s.entries[table][i], keyOf(table, index), moment, newest)
	if !ok || move.from < slot.born {
		return false
	}
	horizon := s.history.layout.Horizon
	if move.from < floor && (move.other == 0 || move.other-move.from > horizon/4 || move.overdue(floor, horizon)) {
		move = span{from: floor}
	}
	audience := audienceOf(slot.owner, s.viewer)
	t.Forms[audience].Expand(row, t.at(index, move.from, audience))
	if move.other >= max(slot.born, slot.oldest) {
		next := s.history.projected
		t.Forms[audience].Expand(next, t.at(index, move.other, audience))
		t.Blend(row, next, move.share(moment, horizon))
	}
	return true
}

// spanOf returns the span that the client drew a row from at a moment, and whether it had the row.
func (s *Sender) spanOf(e *entry, k key, moment float64, newest int64) (move span, ok bool) {
	oldest, overtaken := newest, false
	for age := range min(s.number-s.first, recall) {
		sent := s.sentAs(s.number - age)
		oldest = sent.tick
		if sent.tick > newest || !sent.reached(k) {
			continue
		}
		carried, removed := e.carried>>age&1 != 0, e.removed>>age&1 != 0
		switch later := float64(sent.tick) > moment; {
		case later && carried:
			move, overtaken = span{other: sent.tick}, true
		case later && removed:
			move, overtaken = span{}, true
		case ok && carried:
			return span{move.from, sent.tick}, true
		case removed:
			return move, ok
		case carried && (overtaken || move.from != 0):
			return span{cmp.Or(move.from, sent.tick), move.other}, true
		case carried:
			move.from, ok = sent.tick, true // the newest word of it, so it went on as it came from the one before
		case move.from == 0 && !sent.deferred.has(k.table()):
			move.from = sent.tick
		}
	}
	// If no remembered snapshot before the moment mentioned the row, the client had it only if it came earlier still.
	move.from = cmp.Or(move.from, min(e.acked, oldest))
	return move, ok || e.acked != 0 && e.offered < oldest
}
