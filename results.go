package riposte

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"slices"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Results is what the rules hand to the host's program, such as a finished round for a league table. It is never sent
// to players. T is described like any row.
//
// In a match that can migrate, a result comes out only once the successors hold it, so a crash neither loses it nor
// takes it back. The next host may hand it out again, under the same id.
type Results[T any] struct {
	world *world
	box   resultBox
	spare T
}

// ResultID names a result. No other result of any match has it, unless the matches were given one Seed or the same
// seeded Rand. Number counts up from 1, and from a random point after each [Restore], since one checkpoint can have many
// futures. A result that was waiting in the checkpoint keeps its id.
type ResultID struct {
	Match, Epoch, Number uint64
}

// String returns the id as a key for a database.
func (id ResultID) String() string { return fmt.Sprintf("%016x-%d-%d", id.Match, id.Epoch, id.Number) }

// results is what all of a world's Results share.
type results struct {
	boxes         []*resultBox
	match, epoch  uint64
	count, offset uint64 // their sum is the newest result's Number
	safe          Tick   // those up to this tick may come out
}

// drawResultOffset returns where a restored match numbers its results from. They still fit a database's signed integer.
func drawResultOffset(source io.Reader) (offset uint64, err error) {
	if err := binary.Read(cmp.Or(source, rand.Reader), binary.LittleEndian, &offset); err != nil {
		return 0, fmt.Errorf("drawing ids for results: %w", err)
	}
	return offset >> 2, nil
}

type resultBox struct {
	*schema.Plan
	waiting []result
}

type result struct {
	resultStamp
	values []int64
}

type resultStamp struct {
	epoch, number uint64
	tick          Tick
}

func (s *resultStamp) Describe(f *Fields) {
	wide(f, &s.epoch)
	wide(f, &s.number)
	Stamp(f, &s.tick)
}

const maxResults = 1024

func (r *Results[T]) bind(w *world, name string) (err error) {
	r.world, w.results.boxes = w, append(w.results.boxes, &r.box)
	r.box.Plan, err = describe(name, &r.spare)
	return err
}

// Report adds a result. Up to 1,024 of each type wait to be taken.
func (r *Results[T]) Report(v T) {
	w, box := r.world, &r.box
	if !w.mayChange(box.Name, false) {
		return
	}
	if len(box.waiting) == maxResults {
		w.mistakes.add(box.Name, "has 1,024 results that the host has not taken: later ones were dropped")
		return
	}
	r.spare = v
	values := make([]int64, len(box.Columns))
	w.mistakes.check(box.Plan, box.Pack(values, unsafe.Pointer(&r.spare)))
	w.results.count++
	number := w.results.offset + w.results.count
	box.waiting = append(box.waiting, result{resultStamp{w.results.epoch, number, w.tick}, values})
}

// Take ranges over the results that are ready, the oldest first, and removes each that it yields. It is for the host's
// program, between ticks or in OnTick; the rules must not call it.
func (r *Results[T]) Take() iter.Seq2[ResultID, T] { return r.take }

func (r *Results[T]) take(yield func(ResultID, T) bool) {
	for all, box := &r.world.results, &r.box; all.ready(box); {
		first := box.waiting[0]
		box.waiting = slices.Delete(box.waiting, 0, 1)
		box.Unpack(unsafe.Pointer(&r.spare), first.values)
		if !yield(ResultID{all.match, first.epoch, first.number}, r.spare) {
			return
		}
	}
}

// FlushResults lets out the results that wait, once the match is Done or will be updated no more: after Close, Abort,
// HandOver or Resign. If there are any, it runs each OnTick function once more, with no events, and reports true. Package
// play calls it. A host that resigned keeps back what its successors did not hold, since the match went on without that.
func (a *Authority[W, I]) FlushResults() bool {
	w := a.world
	if replaced := a.estate.resigned && a.estate.handOverBy == 0; !replaced {
		w.results.safe = a.tick + 1 // the tick that panicked, or the host's own doing after the last
	}
	if !slices.ContainsFunc(w.results.boxes, w.results.ready) {
		return false
	}
	w.enter(ruling, 0)
	empty(w.events)
	empty(w.commands)
	for _, f := range slices.Backward(a.onTick) {
		defer f() // so that the one which panicked, if it does so again, keeps the results from no other
	}
	return true
}

func (r *results) ready(box *resultBox) bool {
	return len(box.waiting) > 0 && box.waiting[0].tick <= r.safe
}
