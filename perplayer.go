package riposte

import (
	"iter"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// PerPlayer is a table with one row for each player, which they own and their client predicts. The row starts at zero
// when they join, and goes when they leave.
type PerPlayer[T any] struct {
	rows rows[T]
}

func (p *PerPlayer[T]) bind(w *world, name string) error {
	err := p.rows.bindTo(&w.tables, w, name, w.rules.maxPlayers)
	w.seated = append(w.seated, p.rows.table)
	return err
}

// Get returns a copy of a player's row, and whether there is one.
func (p *PerPlayer[T]) Get(id PlayerID) (T, bool) { return p.rows.get(ofPlayer(p.rows.table, id)) }

// Edit returns a player's row to change during this tick, or nil if there is no such player. For one who has left and
// whom SeenBy has just given, it returns a copy whose changes are lost.
func (p *PerPlayer[T]) Edit(id PlayerID) *T {
	if row := ofPlayer(p.rows.table, id); row != nil {
		return p.rows.edit(row)
	}
	return p.rows.editGone(uint64(id))
}

// SeenBy returns a player's row as another's screen drew it, even if they have since left. See [Table.SeenBy].
func (p *PerPlayer[T]) SeenBy(viewer PlayerID, lag Lag, id PlayerID) (v T, ok bool) {
	if row := ofPlayer(p.rows.table, id); row != nil {
		return p.rows.seenBy(viewer, lag, row)
	}
	if id.Seat() < 0 {
		return v, false
	}
	left := store.Row{Identity: replica.Identity{Owner: uint32(id)}, Slot: int32(id.Seat())}
	return p.rows.seenGone(uint64(id), sighting{left, viewer, lag})
}

// Latest returns the authority's last word of a player's row. See [Table.Latest].
func (p *PerPlayer[T]) Latest(id PlayerID) (T, bool) {
	return p.rows.latest(ofPlayer(p.rows.table, id))
}

// Len returns the number of rows.
func (p *PerPlayer[T]) Len() int { return p.rows.table.Len() }

// All ranges over copies of the rows, in order of seat.
func (p *PerPlayer[T]) All() iter.Seq2[PlayerID, T] { return p.all }

func (p *PerPlayer[T]) all(yield func(PlayerID, T) bool) {
	for row := p.rows.table.Next(0); row != nil; {
		next := row.Slot + 1
		if !yield(PlayerID(row.Owner), *(*T)(row.Data)) {
			return
		}
		row = p.rows.table.Next(next)
	}
}

// Memory is a bot's notes between ticks, one T for each player. It is never sent. It is part of the world, and T is
// described like any row, so that all that decides a match's future is plain data in one place.
type Memory[T any] struct {
	rows rows[T]
}

func (m *Memory[T]) bind(w *world, name string) error {
	return m.rows.bindTo(&w.memories, w, name, w.rules.maxSeats)
}

// Of returns a player's notes, which start at zero and may be changed through a view, or nil if there is no such
// player.
func (m *Memory[T]) Of(id PlayerID) *T {
	table := m.rows.table
	if ofPlayer(m.rows.world.roster.rows.table, id) == nil {
		return nil
	}
	row := ofPlayer(table, id)
	if row == nil {
		row = addAtRest(table, id.Seat(), id)
	}
	table.Touch(row.Slot)
	return (*T)(row.Data)
}
