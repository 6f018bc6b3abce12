package replica

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectionGivesTheKeenestInterestInEachRowInOrder(t *testing.T) {
	var s Selection
	r := rand.New(rand.NewPCG(1, 0))
	for round := range 200 {
		keenest, slots := map[int32]Interest{}, int32(1)<<r.IntN(18)
		for range r.IntN(300) {
			i := Interest{Slot: r.Int32N(slots), Weight: 1 + r.Float32(), Skip: uint8(r.IntN(4)), Fringe: r.IntN(2) == 0}
			s.Add(i)
			if old, ok := keenest[i.Slot]; ok {
				i.Weight, i.Skip, i.Fringe = max(i.Weight, old.Weight), min(i.Skip, old.Skip), i.Fringe && old.Fringe
			}
			keenest[i.Slot] = i
		}
		want := slices.SortedFunc(maps.Values(keenest), func(a, b Interest) int { return int(a.Slot - b.Slot) })
		if got := s.Take(); !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, want %v", round, got, want)
		}
	}
}
