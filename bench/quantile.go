package main

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// quantile returns the least value that has at least the share q of the values at or below it.
func quantile[T cmp.Ordered](values []T, q float64) T {
	rank := int(math.Ceil(q * float64(len(values))))
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}

// quantileOf returns a quantile of one figure of several runs.
func quantileOf[T any](runs []T, q float64, figure func(T) float64) float64 {
	values := make([]float64, len(runs))
	for i, run := range runs {
		values[i] = figure(run)
	}
	return quantile(values, q)
}

func median[T any](runs []T, figure func(T) float64) float64 { return quantileOf(runs, 0.5, figure) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
