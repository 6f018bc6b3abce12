package riposte

import (
	"errors"
	"iter"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Events is things that happen once, such as a hit. An event reaches each view reliably and in order, when that view
// reaches the event's tick. One that Predict emits reaches its own player's view at once, and only once, however often
// the tick is replayed. One that Advance emits does so in every view.
type Events[T any] struct {
	stream stream
}

func (e *Events[T]) bind(w *world, name string) error {
	return bindStream[T](&e.stream, &w.events, w, name)
}

// Emit tells every player of an event. A tick holds 4,096 of each type.
func (e *Events[T]) Emit(event T) { e.emit(0, event) }

// EmitTo tells one player of an event.
func (e *Events[T]) EmitTo(player PlayerID, event T) {
	if player != 0 {
		e.emit(player, event)
	}
}

func (e *Events[T]) emit(to PlayerID, event T) {
	s, w := &e.stream, e.stream.world
	if !w.mayChange(s.Name, true) {
		return
	}
	if len(s.items) >= maxEvents {
		w.mistakes.add(s.Name, "got more than 4,096 events in one tick: the rest were dropped")
		return
	}
	ordinal, ok := uint8(0), true
	if w.phase == predicting {
		ordinal, ok = s.ordinals.next(w, s.Name)
	}
	if ok {
		it := s.add(w.player)
		it.to, it.predicted, it.ordinal, *(*T)(it.data) = to, w.phase == predicting, ordinal, event
	}
}

// All ranges over the events, each with the player whose Predict emitted it, or 0. On the authority they are this
// tick's so far; in a client's view, those that fire in this frame.
func (e *Events[T]) All() iter.Seq2[PlayerID, T] {
	return func(yield func(PlayerID, T) bool) { each(&e.stream, yield) }
}

// Commands is requests from players that are too rare for an input, such as a line of chat. They are reliable and
// ordered, and reach the authority's next tick. A player who sends more than 256 at once, or 120 a second, is kicked.
type Commands[T any] struct {
	stream stream
	value  T
}

func (c *Commands[T]) bind(w *world, name string) error {
	return bindStream[T](&c.stream, &w.commands, w, name)
}

// Send sends a command from the player whose view this world is. On the authority's world, it comes from player 0.
// A command with a value out of range is not sent.
func (c *Commands[T]) Send(command T) error {
	s, w := &c.stream, c.stream.world
	if w.phase == predicting {
		return errors.New(s.Name + ": Predict runs many times a tick, so it cannot send a command")
	}
	c.value = command
	if column := s.Pack(w.values, unsafe.Pointer(&c.value)); column != schema.Fine {
		return errors.New(s.Columns[column].Name + " is out of the range that Describe gives it")
	}
	return w.command(s, w.values[:len(s.Columns)])
}

// All ranges over this tick's commands, each with its sender. The sender is the connection, so it cannot be forged.
func (c *Commands[T]) All() iter.Seq2[PlayerID, T] {
	return func(yield func(PlayerID, T) bool) { each(&c.stream, yield) }
}

const maxEvents = 4096

// stream is one tick's or one frame's events or commands of a type.
type stream struct {
	*schema.Plan
	world    *world
	number   int
	items    []streamItem // those past its length keep their data, for reuse
	newData  func() unsafe.Pointer
	ordinals ordinals
	reaches  func(PlayerID, *streamItem) bool // nil if all do
}

type streamItem struct {
	from, to  PlayerID
	predicted bool
	ordinal   uint8
	dropped   bool
	data      unsafe.Pointer
}

func bindStream[T any](s *stream, list *[]*stream, w *world, name string) error {
	plan, err := describe(name, new(T))
	*s = stream{Plan: plan, world: w, number: len(*list), newData: func() unsafe.Pointer { return unsafe.Pointer(new(T)) }}
	*list = append(*list, s)
	return err
}

// add returns a new item, whose data the caller must set.
func (s *stream) add(from PlayerID) *streamItem {
	n := len(s.items)
	if n == cap(s.items) {
		grown := make([]streamItem, max(2*n, 16))
		for i := copy(grown, s.items); i < len(grown); i++ {
			grown[i].data = s.newData()
		}
		s.items = grown
	}
	s.items = s.items[:n+1]
	s.items[n] = streamItem{from: from, data: s.items[n].data}
	return &s.items[n]
}

func each[T any](s *stream, yield func(PlayerID, T) bool) {
	for i := 0; i < len(s.items); i++ {
		if it := s.items[i]; !it.dropped && !yield(it.from, *(*T)(it.data)) {
			return
		}
	}
}

func empty(streams []*stream) {
	for _, s := range streams {
		s.items = s.items[:0]
	}
}

// drop hides a player's items. They keep their places, since the rules may be ranging over them.
func (s *stream) drop(from PlayerID) {
	for i := range s.items {
		s.items[i].dropped = s.items[i].dropped || s.items[i].from == from
	}
}

// queueCommand is how a bot or the host sends a command.
func (w *world) queueCommand(s *stream, values []int64) error {
	s.Unpack(s.add(w.player).data, values)
	return nil
}
