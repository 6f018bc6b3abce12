package netsim

import (
	"cmp"
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// arrivals is a binary heap of packets by arrival time, then by the order of sending. It does not use container/heap,
// which allocates for each element.
type arrivals struct {
	heap []arrival
	sent uint64
}

type arrival struct {
	transport.Packet
	order  uint64
	leaves time.Time // the bottleneck
}

func (a *arrivals) before(i, j int) bool {
	if c := a.heap[i].At.Compare(a.heap[j].At); c != 0 {
		return c < 0
	}
	return a.heap[i].order < a.heap[j].order
}

func (a *arrivals) swap(i, j int) { a.heap[i], a.heap[j] = a.heap[j], a.heap[i] }

func (a *arrivals) push(p transport.Packet, leaves time.Time) {
	a.sent++
	a.heap = append(a.heap, arrival{p, a.sent, leaves})
	a.raise(len(a.heap) - 1)
}

// reschedule lets move change the time of each packet, in the order of sending.
func (a *arrivals) reschedule(move func(*arrival)) {
	slices.SortFunc(a.heap, func(x, y arrival) int { return cmp.Compare(x.order, y.order) })
	for i := range a.heap {
		move(&a.heap[i])
		a.raise(i)
	}
}

func (a *arrivals) raise(i int) {
	for ; i > 0 && a.before(i, (i-1)/2); i = (i - 1) / 2 {
		a.swap(i, (i-1)/2)
	}
}

func (a *arrivals) pop() transport.Packet {
	first, n := a.heap[0], len(a.heap)-1
	a.swap(0, n)
	a.heap = a.heap[:n]
	for i, child := 0, 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && a.before(child+1, child) {
			child++
		}
		if a.before(i, child) {
			break
		}
		a.swap(i, child)
	}
	return first.Packet
}
