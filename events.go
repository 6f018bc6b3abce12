package riposte

import (
	"errors"
	"iter"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/events"
)

// Events is things that happen once, such as a hit. An event reaches each view once and in order, through lost packets,
// resumes and migrations. It fires when the view has reached a snapshot of its tick or later, with the rows and players
// that it names by [Ref] and [Who].
//
// One that Predict emits fires in its own player's view at once, and not again, even if a correction moves it. One that
// Advance emits does so in every view. Confirmed and Cancelled later tell what became of it.
//
// An event that names a row which [Table.Filter] hides from a player does not reach them. Nor does one that names, or
// was predicted by, a player all of whose filtered rows are hidden from them. [Events.Filter] decides otherwise.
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
	return func(yield func(PlayerID, T) bool) { each(&e.stream, events.Fired, yield) }
}

// Confirmed ranges, in a view, over the events that fired ahead of the authority and that it has now had too. They are
// as it had them.
func (e *Events[T]) Confirmed() iter.Seq2[PlayerID, T] {
	return func(yield func(PlayerID, T) bool) { each(&e.stream, events.Confirmed, yield) }
}

// Cancelled ranges, in a view, over the events that fired and never happened: they were predicted wrongly, or a
// migration took their tick back. That is known about a second and a quarter later, when no late press can bring them.
func (e *Events[T]) Cancelled() iter.Seq2[PlayerID, T] {
	return func(yield func(PlayerID, T) bool) { each(&e.stream, events.Cancelled, yield) }
}

// KeepAcrossLevels is for events that mean the same on every level, such as lines of chat. One that is on its way when
// the level changes fires on the new one. Call it from Game.Configure.
func (e *Events[T]) KeepAcrossLevels() { e.stream.keepAcrossLevels() }

// Commands is requests from players that are too rare for an input, such as a line of chat. Each reaches the rules
// once and in order, through lost packets, resumes and migrations. They take up to 256 at once from a player, and then
// 120 a second, while the rest wait.
type Commands[T any] struct {
	stream stream
	value  T
}

func (c *Commands[T]) bind(w *world, name string) error {
	err := bindStream[T](&c.stream, &w.commands, w, name)
	c.stream.commands = true
	return err
}

// Send sends a command from the player whose view this world is. On the authority's world, it comes from player 0.
// It fails for a value out of range, while 1,024 commands wait for the authority, and once the match has ended.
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
	return func(yield func(PlayerID, T) bool) { each(&c.stream, events.Fired, yield) }
}

// KeepAcrossLevels is for commands that mean the same on every level, such as lines of chat. One that is on its way when
// the level changes is taken on the new one. Call it from Game.Configure.
func (c *Commands[T]) KeepAcrossLevels() { c.stream.keepAcrossLevels() }

const maxEvents = 4096

// stream is one tick's or one frame's events or commands of a type.
type stream struct {
	*schema.Plan
	world    *world
	number   int
	items    []streamItem // those past its length keep their data, for reuse
	newData  func() unsafe.Pointer
	ordinals ordinals
	commands bool                             // and not events
	lasting  bool                             // see KeepAcrossLevels
	reaches  func(PlayerID, *streamItem) bool // nil if all do
}

type streamItem struct {
	from, to  PlayerID
	predicted bool
	ordinal   uint8
	dropped   bool
	read      bool
	outcome   events.Outcome
	level     levelID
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
	s.items[n] = streamItem{from: from, level: s.world.level.levelID, data: s.items[n].data}
	return &s.items[n]
}

func (s *stream) keepAcrossLevels() {
	if s.world.configurable(s.Name) {
		s.lasting = true
	}
}

// isStale reports whether an item is a command of a level that has been replaced.
func (s *stream) isStale(it *streamItem) bool {
	return s.commands && !s.lasting && it.level.name != s.world.level.name
}

func each[T any](s *stream, outcome events.Outcome, yield func(PlayerID, T) bool) {
	for i := 0; i < len(s.items); i++ {
		it := &s.items[i]
		if it.dropped || it.outcome != outcome || s.isStale(it) {
			continue
		}
		it.read = true
		if !yield(it.from, *(*T)(it.data)) {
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
