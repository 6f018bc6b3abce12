package vr

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

func walk() (t track) {
	for i := range maxBatch {
		r := pack(time.Hour+time.Duration(i*i+i)*5*time.Millisecond, Standing(geom.V3(float64(i), 0, -4000), float64(i)))
		r.curls[1][2], r.cuts, r.sightings[0] = uint8(i), uint8(i/3), sighting{2, uint16(65000 + 111*i), 0}
		t = append(t, r)
	}
	return t
}

func TestPackingIsWithinAMillimetreAndAQuarterDegree(t *testing.T) {
	for i := range 1000 {
		x := float64(i)
		p := Pose{geom.V3(x/7, -x/3, x), geom.AxisAngle(geom.V3(math.Sin(x), math.Cos(3*x), math.Sin(7*x)), x)}
		r := pack(0, Body{Head: p}.repaired(Standing(geom.Vec3{}, 0)))
		got := r.body().Head
		if angle := 2 * math.Acos(min(math.Abs(got.Rot.Conj().Mul(p.Rot).W), 1)); got.Pos.Dist(p.Pos) > 0.001 || angle > math.Pi/720 {
			t.Fatalf("%+v became %+v", p, got)
		}
	}
}

// Whatever decodes must encode to the same, and must be safe to judge and to draw.
func FuzzSamples(f *testing.F) {
	var w bitpack.Writer
	walk().write(&w, true)
	var decoded track
	decoded.read(bitpack.NewReader(w.Bytes()), maxBatch, true)
	if !slices.Equal(decoded, walk()) {
		f.Fatalf("%+v was read as %+v", walk(), decoded)
	}
	f.Add(w.Bytes())
	c := Config{WalkSpeed: 3, HeadSpeed: 3, HandSpeed: 15, Reach: 1.3, Glitch: 0.7}
	c.Clearance = func(p geom.Vec3) float64 { return 5 - p.Len() }
	f.Fuzz(func(t *testing.T, data []byte) {
		var claimed, again, judged track
		in := bitpack.NewReader(data)
		claimed.read(in, maxBatch, true)
		if in.Err() != nil || len(claimed) == 0 {
			return
		}
		var w bitpack.Writer
		claimed.write(&w, true)
		again.read(bitpack.NewReader(w.Bytes()), maxBatch, true)
		if !slices.Equal(claimed, again) {
			t.Fatalf("%+v was read back as %+v", claimed, again)
		}
		var j validator
		last := pack(claimed[0].at-minGap, Standing(geom.Vec3{}, 0))
		for _, r := range claimed {
			j.validate(&c, &last, &r, r.at-last.at, 0)
			judged.add(&r)
			last = r
			if r.head().Len() > 5 || max(r.arm(Left).Len(), r.arm(Right).Len()) > 1.31 {
				t.Fatalf("the judge passed %+v", r.body())
			}
			if b := judged.draw(r.at + maxLead).Body; !b.Head.usable() || !b.Hands[Right].usable() {
				t.Fatalf("it is drawn as %+v", b)
			}
		}
	})
}

func FuzzCheckpoint(f *testing.F) {
	var c authorityState
	c.seat(2).track = walk()
	c.watch(3, time.Second)
	data, err := c.AppendBinary(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(data)
	f.Add(data[:len(data)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		var restored, again authorityState
		if restored.UnmarshalBinary(data) != nil {
			return
		}
		if saved, err := restored.AppendBinary(nil); err != nil || again.UnmarshalBinary(saved) != nil {
			t.Fatalf("what was restored cannot be saved and restored again (%v)", err)
		}
	})
}
