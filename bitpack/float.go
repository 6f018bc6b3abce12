package bitpack

import (
	"fmt"
	"math"

	"github.com/riposte-net/riposte/geom"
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

// Float writes the number on the scale that is nearest to v.
func (w *Writer) Float(v float64, s Scale) {
	lo, hi, err := s.Steps()
	if err != nil {
		w.fail(err)
		return
	}
	if inside := s.Min <= v && v <= s.Max; !inside {
		w.fail(fmt.Errorf("%w: %g is not within %g to %g", ErrRange, v, s.Min, s.Max))
		if math.IsNaN(v) {
			v = 0
		}
	}
	w.Int(int64(min(max(math.Round(v/s.Step), float64(lo)), float64(hi))), lo, hi)
}

// Vec2 writes both components as Float does.
func (w *Writer) Vec2(v geom.Vec2, s Scale) {
	w.Float(v.X, s)
	w.Float(v.Y, s)
}

// Vec3 writes all three components as Float does.
func (w *Writer) Vec3(v geom.Vec3, s Scale) {
	w.Float(v.X, s)
	w.Float(v.Y, s)
	w.Float(v.Z, s)
}

// Float reads a number on the scale.
func (r *Reader) Float(s Scale) float64 {
	lo, hi, err := s.Steps()
	if err != nil {
		r.Fail(err)
		return 0
	}
	return float64(float64(r.Int(lo, hi)) * s.Step)
}

// Vec2 reads two numbers on the scale.
func (r *Reader) Vec2(s Scale) geom.Vec2 { return geom.Vec2{X: r.Float(s), Y: r.Float(s)} }

// Vec3 reads three numbers on the scale.
func (r *Reader) Vec3(s Scale) geom.Vec3 {
	return geom.Vec3{X: r.Float(s), Y: r.Float(s), Z: r.Float(s)}
}
