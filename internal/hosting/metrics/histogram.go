package metrics

import (
	"math"
	"slices"
	"sync"
)

// A Histogram counts values by the least bound that they do not pass. Any goroutine may use it.
type Histogram struct {
	bounds []float64

	mu     sync.Mutex
	counts []uint64
	sum    float64
}

// NewHistogram takes rising bounds, and adds infinity.
func NewHistogram(bounds ...float64) *Histogram {
	return &Histogram{bounds: append(slices.Clip(bounds), math.Inf(1)), counts: make([]uint64, len(bounds)+1)}
}

// Observe counts a value.
func (h *Histogram) Observe(value float64) {
	bucket, _ := slices.BinarySearch(h.bounds, value)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts[bucket]++
	h.sum += value
}

// Histogram writes a histogram's buckets, sum and count.
func (p *Page) Histogram(name, help string, h *Histogram) {
	h.mu.Lock()
	counts, sum := slices.Clone(h.counts), h.sum
	h.mu.Unlock()
	p.describe(name, help, "histogram")
	var total uint64
	for i, count := range counts {
		total += count
		p.sample(name+"_bucket", float64(total), Label{"le", number(h.bounds[i])})
	}
	p.sample(name+"_sum", sum)
	p.sample(name+"_count", float64(total))
}
