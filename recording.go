package riposte

import (
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/replay"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Recording is a match that is being written down for a [Replay]. Use it only on the match's goroutine.
type Recording struct {
	file   *replay.Writer
	detach func() // nil once it has stopped
	begun  bool
	table  int // the next in the file
	bytes  []byte
}

// Record writes the match to w from now on: its schema and levels, and each tick's rows, events, commands and
// inputs. That is all of the game's secrets, and no key, address or signal. A match has one recording at a time.
//
// Update writes to w about once a second, so w should not block. If w fails, the recording stops and the match goes on.
func (a *Authority[W, I]) Record(w io.Writer) (*Recording, error) {
	if a.record != nil {
		return nil, errors.New("the match is already being recorded")
	}
	file, err := replay.NewWriter(w, a.world.replayHeader(), int64(a.world.tick))
	if err != nil {
		return nil, fmt.Errorf("recording %s: %w", a.rules.name, err)
	}
	r := &Recording{file: file, detach: func() { a.record = nil }}
	a.record = func() {
		r.writeWorld(&a.world.world)
		a.recordInputs(file, r.table)
		file.EndTick()
		if file.Err() != nil {
			r.stop()
		}
	}
	return r, nil
}

// Err returns why the recording stopped early, or nil. What was written until then can be played.
func (r *Recording) Err() error { return r.file.Err() }

// Close writes the last ticks, marks the recording as complete, and returns Err. It does not close the writer.
func (r *Recording) Close() error {
	if r.detach == nil {
		return r.Err()
	}
	r.stop()
	return r.file.Close()
}

func (r *Recording) stop() {
	r.detach()
	r.detach = nil
}

// replayHeader lists the tables in the order in which they are written.
func (w *world) replayHeader() *replay.Header {
	r := w.rules
	h := &replay.Header{Game: r.name, Rules: r.version, TickRate: r.tickRate, Blobs: []string{"level"}}
	rows := func(role replay.Role, tables []*store.Table) {
		for _, t := range tables {
			h.Tables = append(h.Tables, replay.Table{Name: t.Name, Role: role, Limit: t.Limit, Columns: t.Columns})
		}
	}
	streams := func(role replay.Role, streams []*stream) {
		for _, s := range streams {
			h.Tables = append(h.Tables, replay.Table{Name: s.Name, Role: role, Columns: s.Columns})
		}
	}
	rows(replay.Rows, w.tables)
	rows(replay.Memories, w.memories)
	streams(replay.Events, w.events)
	streams(replay.Commands, w.commands)
	h.Tables = append(h.Tables,
		replay.Table{Name: r.input.Name, Role: replay.Inputs, Limit: r.maxSeats, Columns: r.input.Columns})
	for _, part := range w.saved {
		h.Blobs = append(h.Blobs, part.name)
	}
	return h
}

func (r *Recording) writeWorld(w *world) {
	r.table = 0
	r.writeRows(w.tables, w.values)
	r.writeRows(w.memories, w.values)
	r.writeStreams(w.events, w.values)
	r.writeStreams(w.commands, w.values)
	r.file.SetLevel((*[len(levelHash{})]byte)(&w.level.hash), w.level.data)
	for i, part := range w.saved {
		var err error
		r.bytes, err = part.AppendBinary(r.bytes[:0])
		if err != nil {
			r.file.Fail(fmt.Errorf("saving %s: %w", part.name, err))
		}
		r.file.SetBlob(savedBlobs+i, r.bytes)
	}
	r.begun = true
}

// writeRows visits every row in the first tick, and after that only those that were touched.
func (r *Recording) writeRows(tables []*store.Table, values []int64) {
	for _, t := range tables {
		if r.begun {
			for _, slot := range t.Touching() {
				r.writeRow(t, slot, values)
			}
		} else {
			for row := t.Next(0); row != nil; row = t.Next(row.Slot + 1) {
				r.writeRow(t, row.Slot, values)
			}
		}
		r.table++
	}
}

func (r *Recording) writeRow(t *store.Table, slot int32, values []int64) {
	if row := t.At(int(slot)); row != nil {
		t.Pack(values, row.Data)
		r.file.Put(r.table, int(slot), row.Identity, values)
	} else {
		r.file.Remove(r.table, int(slot))
	}
}

func (r *Recording) writeStreams(streams []*stream, values []int64) {
	for _, s := range streams {
		for _, it := range s.items {
			if !it.dropped {
				s.Pack(values, it.data)
				r.file.Emit(r.table, uint32(it.from), uint32(it.to), values)
			}
		}
		r.table++
	}
}

func (a *Authority[W, I]) recordInputs(file *replay.Writer, table int) {
	for i := range a.seats {
		if s := &a.seats[i]; s.id != 0 {
			a.rules.input.Pack(a.world.values, unsafe.Pointer(&s.input))
			file.Put(table, i, replica.Identity{Owner: uint32(s.id)}, a.world.values)
		} else {
			file.Remove(table, i)
		}
	}
}
