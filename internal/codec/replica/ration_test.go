package replica

import (
	"slices"
	"testing"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Each row takes over half a part, so the budget alone would choose more of them than there are parts.
func TestSnapshotsThatOutgrowTheirPartsShrinkAndStarveNoRow(t *testing.T) {
	const rows = 19
	r := newLineRig(t, 1)
	wide := schema.NewTable("wide", slices.Repeat([]schema.Column{{Max: 1<<32 - 1, Kind: schema.Opaque}}, 50))
	r.layout.Tables[0].Table, r.rows, r.hidden = wide, nil, nil
	r.start()
	whole, updates := 0, [rows]int{}
	r.onWhole = func() { whole++ }
	for range 100 {
		r.play(func() {
			for slot := range int32(rows) {
				values := make([]int64, len(wide.Columns))
				for i := range values {
					values[i] = int64(r.Uint32())
				}
				r.put(0, slot, testRow{Identity{Owner: viewer, Generation: 1}, values})
			}
		}, perfect, perfect)
		for _, track := range r.receiver.Tracks(0) {
			if r.receiver.isCurrent(track) {
				updates[track.Slot]++
			}
		}
	}
	if whole < 95 || whole == 100 || slices.Min(updates[:]) < 50 {
		t.Errorf("%d of 100 snapshots were whole, and the rows were updated %v times", whole, updates)
	}
}

func TestMassRemovalKeepsToTheBudgetAndANeededOneGoesFirst(t *testing.T) {
	const points, last = 4000, 3999
	r := newLineRig(t, 1)
	r.play(func() {
		for slot := range int32(points) {
			r.place(slot, 1, 1)
		}
	}, perfect, perfect)
	r.settle()
	r.budget = 100
	size := 0
	for _, part := range r.withhold(func() {
		for slot := range int32(points) {
			delete(r.rows[0], slot)
			r.history.Remove(0, slot, r.tick)
		}
	}) {
		size += len(part.data)
	}
	removed := r.tick
	if size > 250 || r.sender.Backs(0, last, removed) {
		t.Fatalf("the snapshot took %d bytes, or backs a removal that waits", size)
	}
	r.sender.Need(0, last)
	r.withhold(func() {})
	backed := r.sender.Backs(0, last, removed)
	r.play(func() {}, perfect, perfect)
	if !backed || r.newest(last) != 0 || r.newest(last-1) == 0 {
		t.Fatalf("the needed removal did not go first; backed: %v", backed)
	}
	r.settle()
}
