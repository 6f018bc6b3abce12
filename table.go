package riposte

import (
	"iter"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Table is entities that come and go, such as bullets or monsters.
//
// Reading a row gives a copy. Editing one marks it, and only marked rows cost anything after a tick.
// A row may have an owner, whose client predicts it. It is removed when they leave.
type Table[T any] struct {
	rows     rows[T]
	ordinals ordinals
}

func (t *Table[T]) bind(w *world, name string) error { return t.rows.bindTo(&w.tables, w, name, 1<<16) }

// SetLimit sets the most rows that the table holds, up to 16 million. The default is 65,536, and memory is taken only
// as rows are. Call it from Game.Configure.
func (t *Table[T]) SetLimit(rows int) {
	if t.rows.world.configurable(t.rows.table.Name) {
		t.rows.table.Limit = rows
	}
}

// Share makes every client predict all of the table's rows, so that a ball answers a kick at once. Any player's Predict
// may edit and remove them, and so may Game.Advance. A client learns late of what the others do to them, as a
// correction. If a link cannot carry all their changes they take turns, and a client goes on from its own prediction of
// those that wait. Call Share from Game.Configure.
func (t *Table[T]) Share() {
	if t.rows.world.configurable(t.rows.table.Name) {
		t.rows.table.Shared = true
	}
}

// Spawn adds a row and returns its id, or reports a mistake and returns 0 if the table is full. In Predict the row
// belongs to the player: it appears on their screen at once, and keeps its id when the authority confirms it.
func (t *Table[T]) Spawn(v T) ID { return t.SpawnFor(t.rows.world.player, v) }

// SpawnFor is Spawn for a row that a player owns. It returns 0 if there is no such player.
func (t *Table[T]) SpawnFor(owner PlayerID, v T) ID {
	w, table := t.rows.world, t.rows.table
	unseated := owner != 0 && ofPlayer(w.roster.rows.table, owner) == nil
	if !w.mayChange(table.Name, owner != 0 && owner == w.player) || unseated {
		return 0
	}
	identity := replica.Identity{Owner: uint32(owner)}
	if w.phase == predicting {
		ordinal, ok := t.ordinals.next(w, table.Name)
		if !ok {
			return 0
		}
		identity.Born, identity.Ordinal = int64(w.tick), ordinal
	}
	var row *store.Row
	if w.isAuthority {
		row = table.Spawn(identity, int64(w.tick))
	} else if table.Len() < table.Limit {
		row = table.Put(store.NoSlot, identity)
	}
	if row == nil {
		w.mistakes.add(table.Name, "was full, so a spawn was dropped: raise its limit with SetLimit in Game.Configure")
		return 0
	}
	*(*T)(row.Data) = v
	return ID(row.ID)
}

// Get returns a copy of a row, and whether there is one.
func (t *Table[T]) Get(id ID) (T, bool) { return t.rows.get(t.find(id)) }

// Edit returns a row to change during this tick, or nil if there is none. For a removed row that SeenBy has just given,
// it returns a copy whose changes are lost.
func (t *Table[T]) Edit(id ID) *T {
	if row := t.find(id); row != nil {
		return t.rows.edit(row)
	}
	return t.rows.editGone(uint64(id))
}

// Remove destroys a row, if there is one.
func (t *Table[T]) Remove(id ID) {
	w, row := t.rows.world, t.find(id)
	switch {
	case row == nil || !w.mayEdit(t.rows.table, row):
	case w.isAuthority:
		w.despawn(t.rows.table, row)
	default:
		t.rows.table.Remove(row)
	}
}

func (w *world) despawn(t *store.Table, row *store.Row) {
	t.Despawn(row, int64(w.tick)+w.rules.layout.Horizon)
}

// Owner returns who owns a row, or 0.
func (t *Table[T]) Owner(id ID) PlayerID {
	if row := t.find(id); row != nil {
		return PlayerID(row.Owner)
	}
	return 0
}

// SeenBy returns a row as a player's screen drew it, at a lag before this tick, and whether it was there. It is the
// same blend of the same snapshots at the same precision, so a shot that hit on the screen hits here. The live world is
// never rewound. AuthorityConfig.MaxLag says how old a screen is believed.
//
// The row may since have been removed. Edit and Remove are then harmless, and Get tells whether there is still anything
// to kill or to score for.
//
// The rows that the player predicts, and all rows at no lag, are as they are now. A row that Game.Interest had not
// shown them was not there: fall back on Get if a blind shot should still hurt.
func (t *Table[T]) SeenBy(viewer PlayerID, lag Lag, id ID) (T, bool) {
	if row := t.find(id); row != nil {
		return t.rows.seenBy(viewer, lag, row)
	}
	return t.rows.seenGone(uint64(id), sighting{store.Row{ID: uint64(id), Slot: store.NoSlot}, viewer, lag})
}

// Latest returns the authority's last word of a row in a view, neither predicted nor blended, and whether there is any.
func (t *Table[T]) Latest(id ID) (T, bool) { return t.rows.latest(t.find(id)) }

// Len returns the number of rows.
func (t *Table[T]) Len() int { return t.rows.table.Len() }

// All ranges over copies of the rows. Rows may be removed meanwhile, and those that are spawned may or may not be met.
// A client's order differs from the authority's, so Predict must not depend on it. A change to a copy is lost:
// use Edit.
func (t *Table[T]) All() iter.Seq2[ID, T] { return t.all }

func (t *Table[T]) all(yield func(ID, T) bool) {
	table := t.rows.table
	for row := table.Next(0); row != nil; {
		next := row.Slot + 1
		if !yield(ID(row.ID), *(*T)(row.Data)) {
			return
		}
		row = table.Next(next)
	}
	if w := t.rows.world; !w.isAuthority {
		t.owned(w.me, true, yield)
	}
}

// Owned ranges over copies of a player's rows, in the same order on their client as on the authority.
func (t *Table[T]) Owned(owner PlayerID) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) { t.owned(owner, false, yield) }
}

func (t *Table[T]) owned(owner PlayerID, onlyWithoutSlot bool, yield func(ID, T) bool) {
	table := t.rows.table
	for row := table.NextOwned(uint32(owner), 0); row != nil; {
		id := row.ID
		if (row.Slot == store.NoSlot || !onlyWithoutSlot) && !yield(ID(id), *(*T)(row.Data)) {
			return
		}
		row = table.NextOwned(uint32(owner), id+1)
	}
}

func (t *Table[T]) find(id ID) *store.Row { return t.rows.table.Find(uint64(id)) }
