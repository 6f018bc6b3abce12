package vr

import (
	"math"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// record is a sample as it is sent and kept: in integers, so that every copy of it is the same.
type record struct {
	at        time.Duration
	pos, rot  [3]triple // of the head, the left hand and the right
	curls     [2][5]uint8
	cuts      uint8 // counts snap turns and the like, so that one is known of even if its sample is lost
	faults    Faults
	clamped   bool
	jumped    bool
	sightings [maxSightings]sighting
}

type triple [3]int32

// sighting says how the screen drew another player when a sample was taken.
type sighting struct {
	who    riposte.PlayerID // 0 ends the list
	moment uint16           // on their clock, in grains; it wraps
	past   time.Duration    // how far that was past the newest of their samples that had come
}

const (
	grain     = 100 * time.Microsecond // a sword's tip moves up to 4 mm in it
	perMetre  = 1000
	rotSteps  = 1024 // of at most 0.22 degrees
	curlSteps = 15
	cutBits   = 3

	maxSightings = 4
)

func pack(at time.Duration, b Body) record {
	r := record{at: at.Truncate(grain)}
	for i, p := range b.poses() {
		// Modified Rodrigues parameters change smoothly, so they can be predicted, and any three are a rotation.
		q := p.Rot
		if q.W < 0 {
			q = q.Scale(-1)
		}
		r.pos[i], r.rot[i] = packPos(p.Pos), rounded(geom.V3(q.X, q.Y, q.Z), rotSteps/(1+q.W), rotSteps)
	}
	for side, hand := range b.Hands {
		for i, curl := range hand.Curls {
			r.curls[side][i] = uint8(math.Round(curl * curlSteps))
		}
	}
	return r
}

func packPos(v geom.Vec3) triple { return rounded(v, perMetre, extent*perMetre) }

func rounded(v geom.Vec3, scale, limit float64) (t triple) {
	for i, x := range [...]float64{v.X, v.Y, v.Z} {
		if !math.IsNaN(x) {
			t[i] = int32(math.Round(geom.Clamp(x*scale, -limit, limit)))
		}
	}
	return t
}

func (t triple) over(steps float64) geom.Vec3 {
	return geom.V3(float64(t[0])/steps, float64(t[1])/steps, float64(t[2])/steps)
}

func (t triple) within(steps int32, u triple) bool {
	return max(t[0]-u[0], u[0]-t[0], t[1]-u[1], u[1]-t[1], t[2]-u[2], u[2]-t[2]) <= steps
}

func (r *record) head() geom.Vec3 { return r.pos[0].over(perMetre) }

// arm returns the way from the head to a hand.
func (r *record) arm(side int) geom.Vec3 { return r.pos[1+side].over(perMetre).Sub(r.head()) }

func (r *record) body() (b Body) {
	for i, p := range b.poses() {
		v := r.rot[i].over(rotSteps)
		s := v.LenSq()
		v = v.Scale(2 / (1 + s))
		*p = Pose{r.pos[i].over(perMetre), geom.Quat{X: v.X, Y: v.Y, Z: v.Z, W: (1 - s) / (1 + s)}}
	}
	for side := range b.Hands {
		for i, curl := range r.curls[side] {
			b.Hands[side].Curls[i] = float64(curl) / curlSteps
		}
	}
	return b
}

// alike reports whether two records differ by no more than a tracker's noise: 4 mm, and half a degree.
func (r *record) alike(s *record) bool {
	for i := range r.pos {
		if !r.pos[i].within(4, s.pos[i]) || !r.rot[i].within(2, s.rot[i]) {
			return false
		}
	}
	for side := range r.curls {
		for i, curl := range r.curls[side] {
			if max(curl, s.curls[side][i])-min(curl, s.curls[side][i]) > 1 {
				return false
			}
		}
	}
	return r.cuts == s.cuts
}
