package riposte

import (
	"slices"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// eventQueue is a client's events that wait for its view to reach them.
type eventQueue struct {
	waiting []eventKey
	values  []int64 // their rows, end to end
	// predicted is the player's own events that fired ahead of the authority's word, and must not fire again with it.
	predicted []eventKey
}

type eventKey struct {
	tick    Tick
	stream  int
	from    PlayerID
	ordinal uint8
}

const (
	// maxWaiting bounds the queue of a client that draws no frames, such as a hidden tab. Past it the older half goes.
	maxWaiting = 4 * maxEvents
	// A correction can move a predicted event by a few ticks, and it is still the same event.
	maxEventShift = 6
)

// read queues the events of a message, from after its kind.
func (q *eventQueue) read(r *bitpack.Reader, w *world) {
	snapshot := r.Uvarint(orderEventTick)
	for r.Bool() {
		key := eventKey{tick: Tick(snapshot) - Tick(r.Count(0, maxTickRate)), stream: r.Count(1, len(w.events)-1)}
		predicted := r.Bool()
		if predicted {
			key.from, key.ordinal = PlayerID(replica.ReadPlayer(r)), uint8(r.Count(0, 255))
		}
		s, audience := w.events[key.stream], schema.Everyone
		if hasTwoForms(s) && r.Bool() {
			audience = schema.Owner
		}
		readRow(r, s.Forms[audience], key.tick, w.values)
		if r.Err() != nil || predicted && q.confirm(key) {
			continue
		}
		if len(q.waiting) == maxWaiting {
			q.take(w, maxWaiting/2, func(eventKey, []int64) {})
		}
		q.waiting, q.values = append(q.waiting, key), append(q.values, w.values[:len(s.Columns)]...)
	}
}

// confirm reports whether an event was predicted, and forgets the prediction if so.
func (q *eventQueue) confirm(key eventKey) bool {
	match := slices.Index(q.predicted, key)
	if match < 0 {
		match = slices.IndexFunc(q.predicted, func(p eventKey) bool {
			return p.stream == key.stream && p.from == key.from && max(p.tick-key.tick, key.tick-p.tick) <= maxEventShift
		})
	}
	if match >= 0 {
		q.predicted = slices.Delete(q.predicted, match, match+1)
	}
	return match >= 0
}

// predict fires, in the view, what the first prediction of a tick emitted.
func (q *eventQueue) predict(predicted, view *world, me PlayerID, tick Tick, forgetBefore Tick) {
	q.predicted = slices.DeleteFunc(q.predicted, func(p eventKey) bool { return p.tick < forgetBefore })
	for number, s := range predicted.events {
		for _, it := range s.items {
			if it.to == 0 || it.to == me {
				predicted.mistakes.check(s.Plan, s.Pack(predicted.values, it.data))
				s.Unpack(view.events[number].add(it.from).data, predicted.values)
				q.predicted = append(q.predicted, eventKey{tick, number, it.from, it.ordinal})
			}
		}
	}
}

// fire moves the events up to a moment into the view.
func (q *eventQueue) fire(view *world, moment float64) {
	due := 0
	for due < len(q.waiting) && float64(q.waiting[due].tick) <= moment {
		due++
	}
	q.take(view, due, func(key eventKey, values []int64) {
		s := view.events[key.stream]
		s.Unpack(s.add(key.from).data, values)
	})
}

// hurry makes the events that wait due at once, and forgets those that were predicted, before the ticks go back.
func (q *eventQueue) hurry() {
	for i := range q.waiting {
		q.waiting[i].tick = 0
	}
	q.predicted = q.predicted[:0]
}

// take removes the n oldest events.
func (q *eventQueue) take(w *world, n int, use func(eventKey, []int64)) {
	used := 0
	for _, key := range q.waiting[:n] {
		use(key, q.values[used:])
		used += len(w.events[key.stream].Columns)
	}
	q.waiting, q.values = slices.Delete(q.waiting, 0, n), slices.Delete(q.values, 0, used)
}
