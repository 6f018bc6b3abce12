package front

import (
	"image/color"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
)

// stencils are the logo's letters, each some polygons 8 units tall. They are art since platforms differ in their faces.
var stencils = map[rune][][]float64{
	'S': {{1.2, 0, 6, 0, 6, 1.8, 2, 1.8, 2, 3.1, 4.8, 3.1, 6, 4.3, 6, 6.8, 4.8, 8, 0, 8, 0, 6.2, 4, 6.2, 4, 4.9, 1.2, 4.9,
		0, 3.7, 0, 1.2}},
	'O': {{1.2, 0, 2.75, 0, 2.75, 1.8, 2, 1.8, 2, 6.2, 2.75, 6.2, 2.75, 8, 1.2, 8, 0, 6.8, 0, 1.2},
		{4.8, 0, 3.25, 0, 3.25, 1.8, 4, 1.8, 4, 6.2, 3.25, 6.2, 3.25, 8, 4.8, 8, 6, 6.8, 6, 1.2}},
	'L': {stem, {2.5, 6.2, 5.2, 6.2, 5.2, 8, 2.5, 8}},
	'D': {stem, {2.5, 0, 4.6, 0, 6, 1.4, 6, 6.6, 4.6, 8, 2.5, 8, 2.5, 6.2, 4, 6.2, 4, 1.8, 2.5, 1.8}},
	'I': {stem},
	'E': {stem, arm, bar, {2.5, 6.2, 5.4, 6.2, 5.4, 8, 2.5, 8}},
	'R': {stem, {2.5, 0, 4.8, 0, 6, 1.2, 6, 3.8, 5, 4.7, 6.2, 8, 4.1, 8, 3.1, 5, 2.5, 5, 2.5, 3.3, 4, 3.3, 4, 1.8,
		2.5, 1.8}},
	'F': {stem, arm, bar},
	'G': {{1.2, 0, 6, 0, 6, 1.8, 2, 1.8, 2, 6.2, 2.75, 6.2, 2.75, 8, 1.2, 8, 0, 6.8, 0, 1.2},
		{3.25, 3.4, 6, 3.4, 6, 8, 3.25, 8, 3.25, 6.2, 4.1, 6.2, 4.1, 5, 3.25, 5}},
	'H': {stem, {2.5, 3.1, 4, 3.1, 4, 0, 6, 0, 6, 8, 4, 8, 4, 4.9, 2.5, 4.9}},
	'T': {{0, 0, 6, 0, 6, 1.8, 0, 1.8}, {2, 2.3, 4, 2.3, 4, 8, 2, 8}},
}

var (
	stem = []float64{0, 0, 2, 0, 2, 8, 0, 8}
	arm  = []float64{2.5, 0, 5.4, 0, 5.4, 1.8, 2.5, 1.8}
	bar  = []float64{2.5, 3.1, 4.9, 3.1, 4.9, 4.9, 2.5, 4.9}

	logo = [...]widget.Icon{stencil("SOLDIER", widget.Bright), stencil("FIGHT", paint.RGB(0xff8a3c))}
)

// stencil sets a word in slanted letters over their shadow.
func stencil(word string, c color.NRGBA) widget.Icon {
	const slant, gap = 0.16, 0.8
	var shadows, faces []paint.Shape
	left := 0.0
	for _, letter := range word {
		width := 0.0
		for _, polygon := range stencils[letter] {
			var face, shadow []float64
			for i := 0; i < len(polygon); i += 2 {
				x, y := left+polygon[i]-slant*(polygon[i+1]-4), polygon[i+1]-4
				face, shadow, width = append(face, x, y), append(shadow, x+0.2, y+0.45), max(width, polygon[i])
			}
			faces, shadows = append(faces, paint.Polygon(c, face...)), append(shadows, paint.Polygon(paint.Ink, shadow...))
		}
		left += width + gap
	}
	return widget.Icon{Art: paint.Outlined(0.22, append(shadows, faces...)...), To: left - gap}
}

// drawLogo centres the game's name on a point.
func drawLogo(s *widget.Sheet, x, y, height float64) {
	const space = 4
	unit := height / 8
	s.Icon(logo[0], x-(logo[1].To+space)/2*unit, y, unit, 1)
	s.Icon(logo[1], x+(logo[0].To+space)/2*unit, y, unit, 1)
}
