package bitpack

import (
	"fmt"
	"math"
)

// Scale is the numbers from Min to Max that are whole multiples of Step. Zero is exact whenever it is in range.
type Scale struct {
	Min, Max, Step float64
}

// Steps returns the first and last number of the scale, counted in steps from zero. It is an error for a scale to be
// empty, or to reach more than 2^48 steps from zero.
func (s Scale) Steps() (lo, hi int64, err error) {
	const reach, slack = 1 << 48, 1e-6 // slack keeps an end that division misses, as in 0.3/0.1
	first, last := math.Ceil(s.Min/s.Step-slack), math.Floor(s.Max/s.Step+slack)
	if ok := s.Step > 0 && s.Step <= math.MaxFloat64 && -reach <= first && first <= last && last <= reach; !ok {
		return 0, 0, fmt.Errorf("%w: %g to %g in steps of %g is no usable scale", ErrRange, s.Min, s.Max, s.Step)
	}
	return int64(first), int64(last), nil
}
