package paint

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// Matrix is an affine map, given by where it takes the two axes and the origin. Its methods change the space that it
// maps from, so a chain of them reads from the screen inward: camera.At(hand).Turned(aim).
type Matrix struct{ X, Y, Origin geom.Vec2 }

// Shift returns the matrix that only moves.
func Shift(x, y float64) Matrix { return Matrix{geom.V2(1, 0), geom.V2(0, 1), geom.V2(x, y)} }

// Apply returns where m takes p.
func (m Matrix) Apply(p geom.Vec2) geom.Vec2 { return m.Origin.Add(m.X.Scale(p.X)).Add(m.Y.Scale(p.Y)) }

// At moves the origin to p.
func (m Matrix) At(p geom.Vec2) Matrix { return Matrix{m.X, m.Y, m.Apply(p)} }

// Scaled stretches the axes. A negative factor mirrors.
func (m Matrix) Scaled(x, y float64) Matrix { return Matrix{m.X.Scale(x), m.Y.Scale(y), m.Origin} }

// Turned turns the axes by an angle, clockwise on a screen.
func (m Matrix) Turned(angle float64) Matrix {
	sin, cos := math.Sincos(angle)
	return Matrix{m.X.Scale(cos).Add(m.Y.Scale(sin)), m.Y.Scale(cos).Sub(m.X.Scale(sin)), m.Origin}
}

// Toward moves the origin to from, and turns the x axis to point at to.
func (m Matrix) Toward(from, to geom.Vec2) Matrix { return m.At(from).Turned(to.Sub(from).Angle()) }
