package schema

import "math"

// Exact floats map one-to-one to integers. Games keep whole numbers in floats more often than not, so whole numbers up
// to this size map to themselves, and the rest to their bit patterns, which lie beyond it and keep their order.
const wholeLimit = 1 << 24

// ExactColumn returns a column for every finite float of a kind.
func ExactColumn(kind Kind) Column {
	top := FromFloat(kind, math.MaxFloat64)
	if kind == Float32 {
		top = FromFloat(kind, math.MaxFloat32)
	}
	return Column{Kind: kind, Min: -top, Max: top}
}

// FromFloat returns the integer for an exact float. NaN and the infinities fall outside their column's range.
func FromFloat(kind Kind, x float64) int64 {
	if kind == Float32 {
		x = float64(float32(x))
	}
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	size, negative := math.Abs(x), math.Signbit(x)
	if size < wholeLimit && x == math.Trunc(x) && (x != 0 || !negative) {
		return int64(x)
	}
	pattern := int64(math.Float64bits(size))
	if kind == Float32 {
		pattern = int64(math.Float32bits(float32(size)))
	}
	if negative {
		return -wholeLimit - pattern
	}
	return wholeLimit + pattern
}

func toFloat(kind Kind, v int64) float64 {
	if -wholeLimit < v && v < wholeLimit {
		return float64(v)
	}
	pattern := max(v, -v) - wholeLimit
	size := math.Float64frombits(uint64(pattern))
	if kind == Float32 {
		size = float64(math.Float32frombits(uint32(pattern)))
	}
	return math.Copysign(size, float64(v))
}
