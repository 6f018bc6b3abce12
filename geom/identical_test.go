package geom

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"testing"
)

// The hash is the same with GOAMD64=v3, GOARCH=arm64 and GOARCH=wasm. Changing it changes every game's rules.
func TestResultsHaveTheSameBitsOnEveryTarget(t *testing.T) {
	const want uint64 = 0xa3df70b7325afd7a
	h := fnv.New64a()
	record := func(values ...float64) {
		for _, v := range values {
			if math.IsNaN(v) {
				v = math.NaN()
			}
			h.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)))
		}
	}
	r := random(t)
	for _, limit := range []float64{1e-160, 1e-3, 1, 7, 745, 1e6, 1e18} {
		for range 5000 {
			exercise(within(r, limit), within(r, limit), within(r, 2), record)
		}
	}
	for _, x := range extremes {
		for _, y := range extremes {
			exercise(x, y, 0.3, record)
		}
	}
	if got := h.Sum64(); got != want {
		t.Fatalf("the results hash to %#x, want %#x", got, want)
	}
}

// exercise calls everything, with bare products as arguments and sums of results, to tempt the compiler to fuse them.
func exercise(x, y, s float64, record func(...float64)) {
	record(Sin(x*s), Cos(x*s), Atan2(y*s, x), Exp(x*s), WrapAngle(x*s), Lerp(x*s, y*s, s), Mul(x, y)+s)

	a, b := V2(x*s, y*s), V2(y, x*y)
	for _, v := range []Vec2{a.Add(b), a.Sub(b), a.Scale(s).Add(b), a.Unit(), a.Lerp(b, s), a.Rotate(x), Polar(x, y)} {
		record(v.X+s, v.Y+s, v.Dot(b)+s, v.Cross(b)+s, v.Dist(b))
	}
	at, _ := SegmentCircle(a, b, a.Lerp(b, 0.7), Mul(x, 0.1))
	record(at)

	c, d := V3(x*s, y*s, s), V3(y, x*y, x)
	p, q := AxisAngle(c, y*s), Quat{x * s, y, s, x}.Unit()
	for _, v := range []Vec3{c.Add(d), c.Sub(d), c.Scale(s), c.Cross(d), c.Unit(), c.Lerp(d, s), p.Rotate(d)} {
		record(v.X+s, v.Y+s, v.Z+s, v.Dot(d)+s, v.Dist(d))
	}
	for _, v := range []Quat{p.Mul(q), p.minus(q), p.Nlerp(q, x*s), p.Slerp(q, s)} {
		record(v.X+s, v.Y+s, v.Z+s, v.W+s)
	}
}
