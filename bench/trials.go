//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/riposte-net/riposte/bench/internal/trial"
)

// withENet adds ENet to the peers, or says why it is left out. Call done once they have run.
func withENet(ctx context.Context, peers ...trial.Peer) (all []trial.Peer, done func(), err error) {
	dir, err := os.MkdirTemp("", "riposte-bench-")
	if err != nil {
		return nil, nil, err
	}
	done = func() { _ = os.RemoveAll(dir) }
	enet, err := trial.ENet(ctx, dir)
	switch {
	case errors.Is(err, trial.ErrNoENet):
		fmt.Fprintln(os.Stderr, "bench: left out:", err)
		return peers, done, nil
	case err != nil:
		done()
		return nil, nil, err
	}
	return slices.Insert(peers, 1, enet), done, nil
}

// A setup is one peer under one load.
type setup struct {
	peer trial.Peer
	load trial.Load
}

// interleave runs every heat once a round, and starts each round one further on, so that a slow spell of the machine
// falls on all alike.
func interleave(ctx context.Context, rounds int, setups []setup) (map[setup][]trial.Cost, error) {
	costs := map[setup][]trial.Cost{}
	for round := range rounds {
		for i := range setups {
			h := setups[(round+i)%len(setups)]
			cost, err := h.load.Run(ctx, h.peer)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(os.Stderr, "round %d of %d: %s, %d clients: %.2f µs\n",
				round+1, rounds, h.peer.Name, h.load.Clients, cost.CPU)
			costs[h] = append(costs[h], cost)
		}
	}
	return costs, nil
}

func cpu(c trial.Cost) float64 { return c.CPU }

// leastDelivered returns the share of messages that arrived, in the worst direction of the worst round.
func leastDelivered(costs []trial.Cost) float64 {
	return quantileOf(costs, 0, func(c trial.Cost) float64 { return min(c.Up.Delivered, c.Down.Delivered) })
}
