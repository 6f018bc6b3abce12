package migration

import (
	"cmp"
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Cost rates the link between a host and a client that has been silent for some time. The lower the better.
func Cost(link transport.Stats, silence time.Duration) time.Duration {
	const (
		perLoss      = 2 * time.Second // one packet in twenty is as bad as 100 ms
		usualSilence = 300 * time.Millisecond
	)
	return link.RTT + 4*link.Jitter + time.Duration(link.Loss*float64(perLoss)) + max(silence-usualSilence, 0)
}

// Choose revises up to n successors, in place and the best first, from the candidates, who include them. A new one must
// be sent the whole world, so it replaces at most one, and only for a link that is clearly better.
func Choose[T comparable](chosen, candidates []T, n int, cost func(T) time.Duration) []T {
	beats := func(a, b T) bool { return cost(a)+20*time.Millisecond < cost(b)*2/3 }
	chosen = slices.DeleteFunc(chosen, func(c T) bool { return !slices.Contains(candidates, c) })
	for i := len(chosen) - 1; i > 0; i-- {
		if beats(chosen[i], chosen[i-1]) {
			chosen[i], chosen[i-1] = chosen[i-1], chosen[i]
		}
	}
	slices.SortStableFunc(candidates, func(a, b T) int { return cmp.Compare(cost(a), cost(b)) })
	full := len(chosen) >= n
	for _, c := range candidates {
		switch last := len(chosen) - 1; {
		case slices.Contains(chosen, c):
		case len(chosen) < n:
			chosen = append(chosen, c)
		case full && last >= 0 && beats(c, chosen[last]):
			chosen[last] = c
			return chosen
		}
	}
	return chosen
}
