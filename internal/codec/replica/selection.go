package replica

import "math/bits"

// Interest is a row that a viewer may see.
type Interest struct {
	Slot int32
	// Weight is how fast the row's claim on a tight budget grows while it waits. It is positive.
	Weight float32
	// Skip is how many snapshots pass between two that may update the row.
	Skip uint8
	// Fringe keeps the row in view if it is, and does not bring it there.
	Fringe bool
}

// Selection puts one viewer's interests in order, in a time that does not depend on the size of the table.
type Selection struct {
	bySlot  []Interest
	chosen  []uint64 // a bit for each slot
	summary []uint64 // and one for each of those words
	sorted  []Interest
}

// Add selects a row. Of two interests in one row, the keener of each part counts.
func (s *Selection) Add(i Interest) {
	slot := uint(i.Slot)
	if slot >= uint(len(s.bySlot)) {
		s.grow(int(slot))
	}
	word, bit := &s.chosen[slot/64], uint64(1)<<(slot%64)
	if *word&bit != 0 {
		old := s.bySlot[slot]
		i.Weight, i.Skip, i.Fringe = max(i.Weight, old.Weight), min(i.Skip, old.Skip), i.Fringe && old.Fringe
	}
	s.bySlot[slot] = i
	*word |= bit
	s.summary[slot/64/64] |= 1 << (slot / 64 % 64)
}

func (s *Selection) grow(slot int) {
	for slot >= len(s.bySlot) {
		s.bySlot = append(s.bySlot, make([]Interest, 64)...)
		s.chosen = append(s.chosen, 0)
		if len(s.chosen) > 64*len(s.summary) {
			s.summary = append(s.summary, 0)
		}
	}
}

// Take empties the selection, and returns what it held in order of slot, valid until the next Take.
func (s *Selection) Take() []Interest {
	s.sorted = s.sorted[:0]
	for high, words := range s.summary {
		for ; words != 0; words &= words - 1 {
			word := high*64 + bits.TrailingZeros64(words)
			for slots := s.chosen[word]; slots != 0; slots &= slots - 1 {
				s.sorted = append(s.sorted, s.bySlot[word*64+bits.TrailingZeros64(slots)])
			}
			s.chosen[word] = 0
		}
		s.summary[high] = 0
	}
	return s.sorted
}
