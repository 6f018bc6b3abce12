// Package geom is vector and angle arithmetic that gives the same bits on every target, so that a browser predicts
// exactly what a server computes.
//
//	vel = vel.Add(geom.Polar(aim, thrust)).Scale(drag)
//	pos = pos.Add(vel)
//
// Plain Go does not promise that. On arm64 and amd64 v3 the compiler fuses x*y + z into one instruction that rounds
// once, even across statements and inlined calls, and math.Sin, Atan2, Exp and Hypot differ between targets. In a
// game's rules, write a product that feeds a sum as [Mul](x, y) + z, and take those functions from here. Sums,
// quotients and math.Sqrt, Abs, Floor, Round and Mod are the same everywhere.
//
// No function panics or loops on NaN or infinity. Which NaN comes out of arithmetic is up to the processor.
package geom

import (
	"cmp"
	"math"
)

// Mul returns a*b, rounded, so that it is never fused into a sum that follows.
func Mul(a, b float64) float64 { return float64(a * b) }

// add and sub round their operands, which may be products that an inlining caller wrote.
func add(a, b float64) float64 { return float64(a) + float64(b) }
func sub(a, b float64) float64 { return float64(a) - float64(b) }

// Lerp returns a at t = 0, b at t = 1, and the straight line through them at any other t.
func Lerp(a, b, t float64) float64 {
	if t == 1 {
		return b
	}
	return add(a, sub(b, a)*t)
}

// Clamp returns the value from lo to hi that is nearest to x. NaN becomes lo.
func Clamp[T cmp.Ordered](x, lo, hi T) T {
	if x > hi {
		return hi
	}
	if x >= lo {
		return x
	}
	return lo
}

// WrapAngle returns the angle in [-π, π) that points the same way as a. NaN and infinity become 0.
func WrapAngle(a float64) float64 {
	if a >= -math.Pi && a < math.Pi {
		return a
	}
	if !finite(a) {
		return 0
	}
	a = math.Mod(a, 2*math.Pi)
	switch {
	case a >= math.Pi:
		return a - 2*math.Pi
	case a < -math.Pi:
		return a + 2*math.Pi
	}
	return a
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
