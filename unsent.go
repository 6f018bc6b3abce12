package riposte

import (
	"encoding"
	"fmt"
)

// Scratch is a field of a world for what is worked out from the rest and kept only for speed, such as a spatial index.
// T may be any type. Each copy of the world has its own, and it is never sent, saved or rolled back.
type Scratch[T any] struct {
	value T
}

func (*Scratch[T]) bind(*world, string) error { return nil }

// Get returns the value, which starts at zero and may be changed at any time.
func (s *Scratch[T]) Get() *T { return &s.value }

// Saved is a field of a world for the authority's state that is not plain data, such as a physics engine. It is never
// sent to players or rolled back, and goes into checkpoints through the methods AppendBinary and UnmarshalBinary,
// which *T must have. The bytes that it is restored from may come from another player's machine.
type Saved[T any] struct {
	value T
}

type savable interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

type savedPart struct {
	savable
	name string
}

func (s *Saved[T]) bind(w *world, name string) error {
	value, ok := any(&s.value).(savable)
	if !ok {
		return fmt.Errorf("%s could not be saved: give %T the methods AppendBinary and UnmarshalBinary", name, &s.value)
	}
	w.saved = append(w.saved, savedPart{value, name})
	return nil
}

// Get returns the value, which starts at zero.
func (s *Saved[T]) Get() *T { return &s.value }
