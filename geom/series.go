package geom

import "math"

// Each function here shrinks its argument to a small interval, and sums the Taylor series there until the next term is
// below the precision of a float64.

// Constants split into parts so short that their products with a 20-bit integer are exact.
const (
	halfPi1 = 0x1.921fb544p0
	halfPi2 = 0x1.0b4611a6p-34
	halfPi3 = math.Pi/2 - halfPi1 - halfPi2
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High

	largestExactAngle = 1 << 20
)

// The series' coefficients, lowest power first, without the leading terms that the functions add themselves.
var (
	sinTerms = []float64{
		-1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000,
		1. / 355687428096000,
	}
	cosTerms = []float64{
		-1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600, -1. / 87178291200, 1. / 20922789888000,
	}
	atanTerms = []float64{
		-1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13, -1. / 15, 1. / 17, -1. / 19, 1. / 21, -1. / 23,
	}
	expTerms = []float64{
		1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800,
		1. / 479001600, 1. / 6227020800,
	}
)

// series returns terms[0]*x + terms[1]*x² + ...
func series(terms []float64, x float64) float64 {
	sum := 0.0
	for i := len(terms) - 1; i >= 0; i-- {
		sum = Mul(sum+terms[i], x)
	}
	return sum
}

// Sin returns the sine of an angle in radians, within 1e-15 up to a million radians. It is NaN for NaN and infinity.
func Sin(angle float64) float64 { return shiftedSin(angle, 0) }

// Cos returns the cosine of an angle in radians, within 1e-15 up to a million radians. It is NaN for NaN and infinity.
func Cos(angle float64) float64 { return shiftedSin(angle, 1) }

// shiftedSin returns the sine of angle plus a number of quarter turns.
func shiftedSin(angle float64, quarters int) float64 {
	if !finite(angle) {
		return math.NaN()
	}
	if math.Abs(angle) > largestExactAngle {
		angle = WrapAngle(angle)
	}
	k := math.Round(Mul(angle, 2/math.Pi))
	x := sub(sub(sub(angle, k*halfPi1), k*halfPi2), k*halfPi3)
	quarters += int(k)

	var y float64
	if quarters&1 == 0 {
		y = add(x, x*series(sinTerms, Mul(x, x)))
	} else {
		y = add(1, series(cosTerms, Mul(x, x)))
	}
	if quarters&2 != 0 {
		return -y
	}
	return y
}

// Atan2 returns the angle of the point (x, y), in [-π, π] and within 1e-15. Its special cases are math.Atan2's.
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	var angle float64
	switch run, rise := math.Abs(x), math.Abs(y); {
	case rise == 0:
	case rise == run:
		angle = math.Pi / 4
	case rise < run:
		angle = atan(rise / run)
	default:
		angle = math.Pi/2 - atan(run/rise)
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// atan takes a slope from 0 to 1, and measures it from the nearest multiple of π/8.
func atan(slope float64) float64 {
	var base, baseSlope float64
	switch {
	case slope > 0.67:
		base, baseSlope = math.Pi/4, 1
	case slope > 0.2:
		base, baseSlope = math.Pi/8, math.Sqrt2-1
	}
	x := sub(slope, baseSlope) / add(1, slope*baseSlope)
	return base + add(x, x*series(atanTerms, Mul(x, x)))
}

// Exp returns e to the power x, within one part in 1e15. It overflows to infinity and underflows to 0.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	x = Clamp(x, -750, 750)
	k := math.Round(Mul(x, math.Log2E))
	rest := sub(sub(x, k*ln2High), k*ln2Low)
	return math.Ldexp(add(1, series(expTerms, rest)), int(k))
}
