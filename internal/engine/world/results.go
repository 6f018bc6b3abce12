package world

import (
	"slices"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// MaxResults is how many of each type may wait.
const MaxResults = 1024

// Results is what the rules hand to the host's program.
type Results struct {
	Queues        []*ResultQueue
	Match, Epoch  uint64
	Count, Offset uint64 // their sum is the newest result's number
	Safe          int64  // those up to this tick may come out
}

// ResultQueue is the results of one type that wait to be taken.
type ResultQueue struct {
	*schema.Plan
	World   *World
	Waiting []Result
}

// Result is one of them.
type Result struct {
	Epoch, Number uint64
	Tick          int64
	Values        []int64
}

// Bind adds the queue to a world.
func (q *ResultQueue) Bind(w *World, plan *schema.Plan) {
	*q = ResultQueue{Plan: plan, World: w}
	w.Results.Queues = append(w.Results.Queues, q)
}

// Report adds a result.
func (q *ResultQueue) Report(result unsafe.Pointer) {
	w, all := q.World, &q.World.Results
	if !w.mayChange(q.Name, false) {
		return
	}
	if len(q.Waiting) == MaxResults {
		w.Mistakes.Add(q.Name, "has 1,024 results that the host has not taken: later ones were dropped")
		return
	}
	values := make([]int64, len(q.Columns))
	w.Mistakes.Check(q.Plan, q.Pack(values, result))
	all.Count++
	q.Waiting = append(q.Waiting, Result{all.Epoch, all.Offset + all.Count, w.Turn.Tick, values})
}

// Ready reports whether a result may be taken.
func (q *ResultQueue) Ready() bool {
	return len(q.Waiting) > 0 && q.Waiting[0].Tick <= q.World.Results.Safe
}

// Take removes the oldest result, and unpacks it into a struct.
func (q *ResultQueue) Take(into unsafe.Pointer) Result {
	first := q.Waiting[0]
	q.Waiting = slices.Delete(q.Waiting, 0, 1)
	q.Unpack(into, first.Values)
	return first
}
