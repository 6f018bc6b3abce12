package server

import (
	"context"
	"hash/maphash"
)

// queues are locks by name, which can be given up on. Some names share one.
type queues []chan struct{}

var queueSeed = maphash.MakeSeed()

func newQueues(n int) queues {
	q := make(queues, n)
	for i := range q {
		q[i] = make(chan struct{}, 1)
	}
	return q
}

// wait returns when those who came before are done.
func (q queues) wait(ctx context.Context, name string) (done func(), err error) {
	queue := q[maphash.String(queueSeed, name)%uint64(len(q))]
	select {
	case queue <- struct{}{}:
		return func() { <-queue }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
