package schema

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// A rotation is stored as its modified Rodrigues parameters, xyz/(1+w), each from -1 to 1 in steps of 1/reach. Unlike
// "smallest three" they change smoothly, which prediction needs, and rounding them twice changes nothing, which
// checkpoints need. A row of zeros is no rotation.

// packRotation reports whether q was finite. If it was not, or was zero, dst is no rotation.
func packRotation(dst []int64, q geom.Quat, reach int64) bool {
	size := math.Sqrt(geom.Mul(q.X, q.X) + geom.Mul(q.Y, q.Y) + geom.Mul(q.Z, q.Z) + geom.Mul(q.W, q.W))
	finite := size <= math.MaxFloat64
	// q and -q are the same rotation, and at least one of them is in range.
	for _, sign := range [...]float64{1, -1} {
		divisor := size + geom.Mul(sign, q.W)
		if !finite || divisor <= size/2 {
			continue
		}
		scale := sign * float64(reach) / divisor
		x, y, z := round(geom.Mul(q.X, scale)), round(geom.Mul(q.Y, scale)), round(geom.Mul(q.Z, scale))
		if max(x, -x, y, -y, z, -z) <= reach {
			dst[0], dst[1], dst[2] = x, y, z
			return true
		}
	}
	dst[0], dst[1], dst[2] = 0, 0, 0
	return finite
}

func unpackRotation(src []int64, reach int64) geom.Quat {
	p := geom.V3(float64(src[0])/float64(reach), float64(src[1])/float64(reach), float64(src[2])/float64(reach))
	s := p.LenSq()
	return geom.Quat{X: (p.X + p.X) / (1 + s), Y: (p.Y + p.Y) / (1 + s), Z: (p.Z + p.Z) / (1 + s), W: (1 - s) / (1 + s)}
}
