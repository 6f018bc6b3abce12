package riposte

import (
	"reflect"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// rows is the typed access that Table, PerPlayer, Value and Memory share.
type rows[T any] struct {
	world *world
	table *store.Table
	spare T // what a refused edit writes to, and a look into the past is unpacked in

	sought store.Row // scratch for seenGone
	// seen is the rows that are gone and that SeenBy has given in one turn, by their ID or PlayerID.
	seen     map[uint64]sighting
	seenTurn uint64
}

// A sighting is a look into the past at a row that is gone. That row has no data, and a slot only if it was a player's.
type sighting struct {
	row    store.Row
	viewer PlayerID
	lag    Lag
}

// bindTo makes the table, and adds it to one of the world's lists.
func (r *rows[T]) bindTo(list *[]*store.Table, w *world, name string, limit int) error {
	plan, err := describe(name, &r.spare)
	if err != nil {
		return err
	}
	r.world, r.table = w, store.NewTable(len(*list), plan, reflect.TypeFor[T](), limit)
	*list = append(*list, r.table)
	return nil
}

func (r *rows[T]) get(row *store.Row) (v T, ok bool) {
	if row == nil {
		return v, false
	}
	return *(*T)(row.Data), true
}

func (r *rows[T]) edit(row *store.Row) *T {
	switch {
	case row == nil:
		return nil
	case !r.world.mayEdit(r.table, row):
		r.spare = *(*T)(row.Data)
		return &r.spare
	case r.world.isAuthority:
		r.table.Touch(row.Slot)
	}
	return (*T)(row.Data)
}

func (r *rows[T]) seenBy(viewer PlayerID, lag Lag, row *store.Row) (v T, ok bool) {
	w := r.world
	if lag <= 0 || r.table.PredictedBy(uint32(viewer), row.Identity) {
		return r.get(row)
	}
	return r.unpack(w.past(r.table, row, viewer, lag, w.values))
}

// seenGone is seenBy for a row that the table no longer has.
func (r *rows[T]) seenGone(id uint64, s sighting) (v T, ok bool) {
	w := r.world
	if id == 0 || s.lag <= 0 {
		return v, false
	}
	r.sought = s.row
	v, ok = r.unpack(w.past(r.table, &r.sought, s.viewer, s.lag, w.values))
	if !ok {
		return v, false
	}
	if r.seen == nil {
		r.seen = map[uint64]sighting{}
	}
	if r.seenTurn != w.turn {
		clear(r.seen)
	}
	r.seen[id], r.seenTurn = s, w.turn
	return v, true
}

// editGone returns a copy of a row that is gone if SeenBy has just given it, so that a hit on it is harmless, or nil.
func (r *rows[T]) editGone(id uint64) *T {
	s, seen := r.seen[id]
	if !seen || r.seenTurn != r.world.turn {
		return nil
	}
	r.spare, _ = r.seenGone(id, s)
	return &r.spare
}

func (r *rows[T]) latest(row *store.Row) (T, bool) {
	w := r.world
	if row == nil || w.isAuthority {
		return r.get(row)
	}
	return r.unpack(w.latest(r.table, row, w.values))
}

// unpack returns the row in the world's scratch, if there is one.
func (r *rows[T]) unpack(found bool) (v T, ok bool) {
	if !found {
		return v, false
	}
	r.table.Unpack(unsafe.Pointer(&r.spare), r.world.values)
	return r.spare, true
}

// ofPlayer returns a player's row in a table that has one for each seat, or nil.
func ofPlayer(t *store.Table, id PlayerID) *store.Row {
	if row := t.At(id.Seat()); row != nil && PlayerID(row.Owner) == id {
		return row
	}
	return nil
}

// addAtRest puts a row in a slot, with every field zero or as near to it as its range allows.
func addAtRest(t *store.Table, slot int, owner PlayerID) *store.Row {
	row := t.Put(int32(slot), replica.Identity{Owner: uint32(owner)})
	t.Unpack(row.Data, t.Rest)
	t.Touch(row.Slot)
	return row
}
