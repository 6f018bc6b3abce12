package store

import (
	"reflect"
	"testing"

	"github.com/riposte-net/riposte/internal/codec/replica"
)

func TestDespawnedRowIsLocatedUntilTheHorizon(t *testing.T) {
	const horizon, ticks = 10, 50
	table := NewTable(3, nil, reflect.TypeFor[int](), 2) // so slots are used again at once
	var rows []Row
	for tick := range int64(ticks) {
		row := table.Spawn(replica.Identity{Owner: 1, Born: tick % 2 * tick}, tick)
		rows = append(rows, *row)
		table.Despawn(row, tick+horizon)
		table.Touched(tick)
		for removed, want := range rows {
			slot, identity, ok := table.Locate(want.ID)
			if ok != (tick <= int64(removed)+horizon) || ok && (slot != want.Slot || identity != want.Identity) {
				t.Fatalf("at tick %d, the row of tick %d gives slot %d, %v, %v", tick, removed, slot, identity, ok)
			}
		}
	}
}
