package geom

import (
	"math"
	"math/rand/v2"
	"testing"
)

const seed = 1

func random(t *testing.T) *rand.Rand {
	t.Logf("seed %d", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

// within returns a number from -limit to limit, with all 53 bits in use, that is the same on every target.
func within(r *rand.Rand, limit float64) float64 { return Mul(sub(r.Float64(), 0.5), Mul(2, limit)) }

func expectNear(t *testing.T, what string, input any, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) && (!math.IsNaN(got) || !math.IsNaN(want)) {
		t.Fatalf("%s(%v) = %v, want %v", what, input, got, want)
	}
}

func TestSeriesAgreeWithPackageMath(t *testing.T) {
	r := random(t)
	for _, limit := range []float64{1e-9, 1, 10, 700, 1e6} {
		for range 20_000 {
			x, y := within(r, limit), within(r, limit)
			expectNear(t, "Sin", x, Sin(x), math.Sin(x), 1e-15)
			expectNear(t, "Cos", x, Cos(x), math.Cos(x), 1e-15)
			expectNear(t, "Atan2", V2(y, x), Atan2(y, x), math.Atan2(y, x), 1e-15)
			if limit <= 700 {
				expectNear(t, "Exp", x, Exp(x), math.Exp(x), 1e-15*math.Exp(x))
			}
		}
	}
}

var extremes = []float64{
	0, math.Copysign(0, -1), 1, -1, math.Pi, -math.Pi, 5e-324, 1e300, -1e300, math.MaxFloat64,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

func TestExtremeArguments(t *testing.T) {
	for _, x := range extremes {
		if finite(x) {
			expectNear(t, "length of Polar", x, Polar(x, 1).Len(), 1, 1e-15)
		} else if !math.IsNaN(Sin(x)) || !math.IsNaN(Cos(x)) {
			t.Errorf("Sin and Cos of %v are %v and %v, want NaN", x, Sin(x), Cos(x))
		}
		expectNear(t, "Exp", x, Exp(x), math.Exp(x), 1e-14)
		if a := WrapAngle(x); !(a >= -math.Pi && a < math.Pi) {
			t.Errorf("WrapAngle(%v) = %v", x, a)
		}
		if c := Clamp(x, -1, 1); !(c >= -1 && c <= 1) {
			t.Errorf("Clamp(%v, -1, 1) = %v", x, c)
		}
		for _, y := range extremes {
			expectNear(t, "Atan2", V2(y, x), Atan2(y, x), math.Atan2(y, x), 1e-15)
			if !finite(V2(x, y).Unit().Len() + V3(x, y, 0).Unit().Len() + Quat{X: x, W: y}.Unit().Len()) {
				t.Errorf("a unit made of %v and %v is not finite", x, y)
			}
		}
	}
}

func TestWrapAngleKeepsTheDirection(t *testing.T) {
	r := random(t)
	for range 1000 {
		a := within(r, 100)
		expectNear(t, "direction of WrapAngle", a, Polar(WrapAngle(a), 1).Dist(Polar(a, 1)), 0, 1e-13)
		expectNear(t, "Angle after Rotate", a, V2(3, 0).Rotate(a).Angle(), WrapAngle(a), 1e-13)
	}
}

func TestSegmentCircle(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Vec2
		t    float64
		hit  bool
	}{
		"through":         {V2(-4, 0), V2(4, 0), 0.375, true},
		"ends on it":      {V2(-4, 0), V2(-1, 0), 1, true},
		"grazes":          {V2(-4, 1), V2(4, 1), 0.5, true},
		"starts inside":   {V2(0.5, 0), V2(9, 0), 0, true},
		"falls short":     {V2(-4, 0), V2(-2, 0), 0, false},
		"passes by":       {V2(-4, 2), V2(4, 2), 0, false},
		"leaves":          {V2(2, 0), V2(9, 0), 0, false},
		"a point outside": {V2(2, 0), V2(2, 0), 0, false},
		"ends nowhere":    {V2(0, 0), V2(math.NaN(), 0), 0, false},
	} {
		if at, hit := SegmentCircle(c.a, c.b, Vec2{}, 1); at != c.t || hit != c.hit {
			t.Errorf("%s: got %v, %v, want %v, %v", name, at, hit, c.t, c.hit)
		}
	}
}

func TestRotationsComposeAndBlend(t *testing.T) {
	expectNear(t, "a quarter turn about z", "x", AxisAngle(V3(0, 0, 2), math.Pi/2).Rotate(V3(1, 0, 0)).Y, 1, 1e-15)
	r := random(t)
	vec := func() Vec3 { return V3(within(r, 1), within(r, 1), within(r, 1)) }
	for range 1000 {
		axis, angle, share, v := vec(), within(r, 3), r.Float64(), vec()
		p, q := AxisAngle(vec(), within(r, 3)), AxisAngle(axis, angle)
		expectNear(t, "Mul", q, p.Mul(q).Rotate(v).Dist(p.Rotate(q.Rotate(v))), 0, 1e-14)
		expectNear(t, "Conj", q, q.Conj().Rotate(q.Rotate(v)).Dist(v), 0, 1e-14)

		farSide := p.Mul(q).Scale(-1)
		expectNear(t, "Slerp", q, p.Slerp(farSide, share).minus(p.Mul(AxisAngle(axis, angle*share))).Len(), 0, 1e-14)
		expectNear(t, "Nlerp", q, p.Nlerp(farSide, 0.5).minus(p.Slerp(farSide, 0.5)).Len(), 0, 1e-14)
	}
}
