package arena

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/geom"
)

// A map travels to clients in this form, little-endian, whatever file it came from:
//
//	name       length u8, bytes
//	sky        2 x RGBA
//	counts     jet fuel, triangles, spawns: u16 each
//	triangles  3 x {x, y f32, RGBA}, kind u8
//	spawns     x, y f32, kind u8
const (
	headerBytes   = 2*4 + 3*2
	triangleBytes = 3*(8+4) + 1
	spawnBytes    = 8 + 1
)

var le = binary.LittleEndian

// Encode returns the bytes that [Map.UnmarshalBinary] reads. The layout must be within the limits, as a Map's is.
func (l *Layout) Encode() []byte {
	b := append([]byte{byte(len(l.Name))}, l.Name...)
	b = appendColor(appendColor(b, l.SkyTop), l.SkyBottom)
	for _, n := range [...]int{l.JetFuel, len(l.Triangles), len(l.Spawns)} {
		b = le.AppendUint16(b, uint16(n))
	}
	for _, t := range l.Triangles {
		for i, p := range t.Points {
			b = appendColor(appendPoint(b, p), t.Colors[i])
		}
		b = append(b, byte(t.Kind))
	}
	for _, s := range l.Spawns {
		b = append(appendPoint(b, s.Pos), byte(s.Kind))
	}
	return b
}

// UnmarshalBinary replaces m with the map that [Layout.Encode] wrote.
func (m *Map) UnmarshalBinary(data []byte) error {
	l, ok := decode(data)
	if !ok {
		return errors.New("the map's data is damaged: its length does not match its counts")
	}
	if err := l.check(); err != nil {
		return err
	}
	*m = Map{Layout: l, Digest: sha256.Sum256(data)}
	return m.index()
}

func decode(b []byte) (l Layout, ok bool) {
	if len(b) == 0 || len(b) < 1+int(b[0])+headerBytes {
		return l, false
	}
	end := 1 + int(b[0])
	l.Name, b = string(b[1:end]), b[end:]
	l.SkyTop, l.SkyBottom, l.JetFuel = readColor(b), readColor(b[4:]), int(le.Uint16(b[8:]))
	triangles, spawns := int(le.Uint16(b[10:])), int(le.Uint16(b[12:]))
	b = b[headerBytes:]
	if len(b) != triangles*triangleBytes+spawns*spawnBytes {
		return l, false
	}
	l.Triangles, l.Spawns = make([]Triangle, triangles), make([]Spawn, spawns)
	for i := range l.Triangles {
		t := &l.Triangles[i]
		for j := range t.Points {
			t.Points[j], t.Colors[j], b = readPoint(b), readColor(b[8:]), b[12:]
		}
		t.Kind, b = Kind(b[0]), b[1:]
	}
	for i := range l.Spawns {
		l.Spawns[i], b = Spawn{readPoint(b), SpawnKind(b[8])}, b[spawnBytes:]
	}
	return l, true
}

func appendColor(b []byte, c color.NRGBA) []byte { return append(b, c.R, c.G, c.B, c.A) }
func readColor(b []byte) color.NRGBA             { return color.NRGBA{R: b[0], G: b[1], B: b[2], A: b[3]} }

func appendPoint(b []byte, p geom.Vec2) []byte {
	return le.AppendUint32(le.AppendUint32(b, math.Float32bits(float32(p.X))), math.Float32bits(float32(p.Y)))
}

func readPoint(b []byte) geom.Vec2 {
	return geom.V2(float64(math.Float32frombits(le.Uint32(b))), float64(math.Float32frombits(le.Uint32(b[4:]))))
}
