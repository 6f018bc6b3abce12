package store

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/riposte-net/riposte/internal/codec/replica"
)

func TestOwnedRowsStayInOrderOfIDAsThousandsComeAndGo(t *testing.T) {
	const owner, slots = 1, 3000
	random := rand.New(rand.NewPCG(1, 0))
	table, want := NewTable(0, nil, reflect.TypeFor[int](), slots), map[uint64]bool{}
	for _, share := range []float64{0.9, 0.1, 1, 0, 0.5} {
		for _, slot := range random.Perm(slots) {
			if old := table.At(slot); old != nil {
				delete(want, old.ID)
				table.Remove(old)
			}
			if random.Float64() < share {
				want[table.Put(int32(slot), replica.Identity{Owner: owner, Generation: random.Uint32N(9)}).ID] = true
			}
		}
		var got []uint64
		for r := table.NextOwned(owner, 0); r != nil; r = table.NextOwned(owner, r.ID+1) {
			got = append(got, r.ID)
		}
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("%d rows are listed of %d, or out of order", len(got), len(want))
		}
	}
}
