package mapfile

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// A .pms file is little-endian. Each list but the sectors starts with an i32 count, and bytes may follow the last.
//
//	header     88   version i32, name (length u8, 38 bytes), texture (1+24), sky top and bottom BGRA, jet fuel i32, ...
//	triangles  121  3 x {x, y, z, rhw f32, BGRA, u, v f32}, 3 normals of 3 f32, type u8
//	sectors         cell size i32, n i32, then (2n+1)² x {count u16, that many u16}
//	props      44
//	scenery    55
//	colliders  16
//	spawns     16   active u8, 3 pad, x, y, kind i32
//	waypoints  112
const pmsVersion = 11

func decodePMS(data []byte) (l arena.Layout, n Counts, err error) {
	r := pmsReader{rest: data}
	header := r.take("header", 88)
	if r.err != nil {
		return l, n, r.err
	}
	if version := int32At(header, 0); version != pmsVersion {
		return l, n, fmt.Errorf("not a Soldat map: its format version is %d, not %d", version, pmsVersion)
	}
	l.Name = latin1(header[5 : 5+min(header[4], 38)])
	l.SkyTop, l.SkyBottom, l.JetFuel = colorAt(header, 68), colorAt(header, 72), int32At(header, 76)
	l.SkyTop.A, l.SkyBottom.A = 255, 255

	triangles := r.list("triangles", 121, 5000)
	r.skipSectors()
	r.list("props", 44, 500)
	r.list("scenery", 55, 500)
	r.list("colliders", 16, 128)
	spawns := r.list("spawn points", 16, 255)
	waypoints := r.list("waypoints", 112, 5000)

	for _, b := range triangles {
		l.Triangles = append(l.Triangles, pmsTriangle(b))
	}
	for _, b := range spawns {
		pos, kind := geom.V2(float64(int32At(b, 4)), float64(int32At(b, 8))), int32At(b, 12)
		// Editors leave unused points behind, far outside the map. Soldat ignores them too.
		if b[0] != 0 && arena.InRange(pos) && 0 <= kind && kind <= math.MaxUint8 {
			l.Spawns = append(l.Spawns, arena.Spawn{Pos: pos, Kind: arena.SpawnKind(kind)})
		}
	}
	return l, Counts{Polygons: len(triangles), SpawnCount: len(spawns), Waypoints: len(waypoints)}, r.err
}

func pmsTriangle(b []byte) arena.Triangle {
	t := arena.Triangle{Kind: arena.Kind(b[120])}
	for i := range t.Points {
		vertex := b[28*i:]
		t.Points[i], t.Colors[i] = geom.V2(floatAt(vertex, 0), floatAt(vertex, 4)), colorAt(vertex, 16)
	}
	return t
}

// pmsReader keeps its first error, and reads nothing after it.
type pmsReader struct {
	rest []byte
	err  error
}

func (r *pmsReader) take(part string, n int) (b []byte) {
	if r.err == nil && len(r.rest) < n {
		r.err = fmt.Errorf("the file is cut off in its %s: copy or download it again", part)
	}
	if r.err == nil {
		b, r.rest = r.rest[:n], r.rest[n:]
	}
	return b
}

func (r *pmsReader) count(part string, limit int) int {
	b := r.take(part, 4)
	if r.err != nil {
		return 0
	}
	n := int32At(b, 0)
	if n < 0 || n > limit {
		r.err = fmt.Errorf("the file is damaged: it claims %d %s, and a Soldat map has at most %d", n, part, limit)
		return 0
	}
	return n
}

func (r *pmsReader) list(part string, size, limit int) (records [][]byte) {
	for range r.count(part, limit) {
		if b := r.take(part, size); r.err == nil {
			records = append(records, b)
		}
	}
	return records
}

func (r *pmsReader) skipSectors() {
	r.take("sectors", 4)
	side := 2*r.count("sectors", 25) + 1
	for range side * side {
		if b := r.take("sectors", 2); r.err == nil {
			r.take("sectors", 2*int(binary.LittleEndian.Uint16(b)))
		}
	}
}

func int32At(b []byte, i int) int { return int(int32(binary.LittleEndian.Uint32(b[i:]))) }

func floatAt(b []byte, i int) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(b[i:])))
}

func colorAt(b []byte, i int) color.NRGBA {
	return color.NRGBA{B: b[i], G: b[i+1], R: b[i+2], A: b[i+3]}
}

func latin1(b []byte) string {
	runes := make([]rune, len(b))
	for i, c := range b {
		runes[i] = rune(c)
	}
	return string(runes)
}
