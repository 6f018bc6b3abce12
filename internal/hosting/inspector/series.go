package inspector

import (
	"math"
	"slices"
	"strconv"
)

// A ring keeps the latest items.
type ring[T any] struct {
	items  []T
	oldest int
}

func newRing[T any](size int) ring[T] { return ring[T]{items: make([]T, 0, size)} }

func (r *ring[T]) add(item T) {
	if len(r.items) < cap(r.items) {
		r.items = append(r.items, item)
		return
	}
	r.items[r.oldest], r.oldest = item, (r.oldest+1)%len(r.items)
}

// latest returns a copy of up to n items, the newest last.
func (r *ring[T]) latest(n int) []T {
	older, newer := r.items[r.oldest:], r.items[:r.oldest]
	return slices.Concat(tail(older, n-len(newer)), tail(newer, n))
}

func tail[T any](items []T, n int) []T { return items[len(items)-min(max(n, 0), len(items)):] }

// A series is one line of a graph, the newest value last.
type series []float32

// gap is the value of what was not measured.
var gap = float32(math.NaN())

func seriesOf[T any](samples []T, figure func(T) float32) series {
	s := make(series, len(samples))
	for i, sample := range samples {
		s[i] = figure(sample)
	}
	return s
}

// MarshalJSON writes four digits of each value, and null for a gap.
func (s series) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, value := range s {
		if i > 0 {
			text = append(text, ',')
		}
		if x := float64(value); math.IsNaN(x) || math.IsInf(x, 0) {
			text = append(text, "null"...)
		} else {
			text = strconv.AppendFloat(text, x, 'g', 4, 32)
		}
	}
	return append(text, ']'), nil
}
