package riposte

import (
	"encoding"
	"fmt"

	"github.com/riposte-net/riposte/internal/engine/world"
)

// Value is a single row that nobody owns, such as the state of the round. It starts at zero.
type Value[T any] struct {
	table world.Table
}

func (v *Value[T]) bind(w *world.World, name string) error {
	return bindTable[T](&v.table, w, world.Single, name)
}

// Get returns a copy of the value.
func (v *Value[T]) Get() T {
	value, _ := copyOfRow[T](v.table.Rows.At(0))
	return value
}

// Edit returns the value to change during this tick.
func (v *Value[T]) Edit() *T {
	if row := v.table.Rows.At(0); row != nil {
		return (*T)(v.table.Edit(row, 0))
	}
	return (*T)(v.table.Spare()) // a client that has yet to be sent it
}

// Level is a world's read-only data, such as its map. A world has at most one. *T must be an
// [encoding.BinaryUnmarshaler], which opens the same bytes on the authority and on every client, and must refuse bad
// ones with an error: a client cannot trust its server.
//
// Clients are told the bytes' hash, and are sent the bytes unless they have them.
type Level[T any] struct {
	world *world.World
}

func (l *Level[T]) bind(w *world.World, name string) error {
	if w.Level.Parse != nil {
		return fmt.Errorf("%s is a second Level: put all of a world's read-only data in one", name)
	}
	if _, ok := any(new(T)).(encoding.BinaryUnmarshaler); !ok {
		return fmt.Errorf("%s: %T needs a method UnmarshalBinary(data []byte) error", name, new(T))
	}
	l.world, w.Level.Unset = w, new(T)
	w.Level.Value = w.Level.Unset
	w.Level.Parse = func(data []byte) (any, error) {
		value := any(new(T))
		return value, value.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	}
	return nil
}

// Get returns the level, which nothing may change. Until one is set it is a zero T.
func (l *Level[T]) Get() *T { return l.world.Level.Value.(*T) }

// Set opens a level of up to 16 MiB, and makes it the world's next, even if it has the same bytes. Players keep their
// seats and rows, and have no view while they load it. If Set fails, the old level stays.
//
// Events, commands and presses belong to their level. The events so far fire in the old level's last view, which has the
// rows as Set finds them, less this tick's changes to rows that [Table.Filter] keeps secret. The presses and commands that
// the rules have not had are dropped; see [View.DroppedCommands] and [Commands.KeepAcrossLevels].
func (l *Level[T]) Set(data []byte) error { return l.world.SetLevel(data) }

// Memory is a bot's notes between ticks, one T for each player. It is never sent. It is part of the world, and T is
// described like any row, so that all that decides a match's future is plain data in one place.
type Memory[T any] struct {
	table world.Table
}

func (m *Memory[T]) bind(w *world.World, name string) error {
	return bindTable[T](&m.table, w, world.Memory, name)
}

// Of returns a player's notes, which start at zero and may be changed through a view, or nil if there is no such
// player.
func (m *Memory[T]) Of(id PlayerID) *T { return (*T)(m.table.Notes(world.PlayerID(id))) }

// Saved is a field of a world for the authority's state that is not plain data, such as a physics engine. It is never
// sent to players or rolled back, and goes into checkpoints through the methods AppendBinary and UnmarshalBinary,
// which *T must have. The bytes that it is restored from may come from another player's machine.
type Saved[T any] struct {
	value T
}

func (s *Saved[T]) bind(w *world.World, name string) error {
	value, ok := any(&s.value).(world.Savable)
	if !ok {
		return fmt.Errorf("%s could not be saved: give %T the methods AppendBinary and UnmarshalBinary", name, &s.value)
	}
	w.Saved = append(w.Saved, world.Saved{Name: name, Value: value})
	return nil
}

// Get returns the value, which starts at zero.
func (s *Saved[T]) Get() *T { return &s.value }

// Scratch is a field of a world for what is worked out from the rest and kept only for speed, such as a spatial index.
// T may be any type. Each copy of the world has its own, and it is never sent, saved or rolled back.
type Scratch[T any] struct {
	value T
}

func (*Scratch[T]) bind(*world.World, string) error { return nil }

// Get returns the value, which starts at zero and may be changed at any time.
func (s *Scratch[T]) Get() *T { return &s.value }
