package scenery

import (
	"image"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// A ridge is a range of mountains. Lengths are shares of the screen's height.
type ridge struct {
	top, height float64
	peaks       int     // before it repeats
	trees       int     // likewise
	parallax    float64 // how fast it moves, as a share of the terrain's speed
	shade       float64 // how far it has come out of the haze
}

var ridges = [...]ridge{
	{top: 0.34, height: 0.30, peaks: 5, parallax: 0.05, shade: 0.24},
	{top: 0.53, height: 0.23, peaks: 7, parallax: 0.12, shade: 0.42},
	{top: 0.69, height: 0.20, peaks: 4, trees: 110, parallax: 0.24, shade: 0.62},
}

// ridgeSpan is the length after which a ridge repeats.
const ridgeSpan = 2.4

// crest draws the ridge, with sunlight on the slopes that face right, fading down into the haze at its foot.
func (r ridge) crest(seed int, screenHeight float64, shadow, lit, foot color.NRGBA) *image.NRGBA {
	w, h := max(int(ridgeSpan*screenHeight), tileSize), int(r.height*screenHeight)+1
	skyline, sunny := make([]float64, w), make([]bool, w)
	for x := range skyline {
		along := float64(x) / float64(w)
		skyline[x] = float64(h) * (r.depth(along, seed, 4) + r.canopy(along))
		sunny[x] = r.trees == 0 && r.depth(along+0.001, seed, 2) > r.depth(along, seed, 2)
	}
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		down := float64(y) / float64(h)
		row, light := fillRow(img, y, paint.Mix(shadow, foot, down*down)), paint.Mix(lit, foot, down*down)
		// The line between light and shade wanders as it descends, like a spur.
		spur := wrap(int(float64(h)*(0.2*jagged(down, 9, seed)-0.1-0.25*(down-0.3))), w)
		for x, top := range skyline {
			if sunny[(x+spur)%w] {
				row[4*x], row[4*x+1], row[4*x+2] = light.R, light.G, light.B
			}
			row[4*x+3] = uint8(255 * geom.Clamp(float64(y+1)-top, 0, 1))
		}
	}
	return img
}

// depth is how far below the ridge's top the rock begins, as a share of its height.
func (r ridge) depth(along float64, seed, octaves int) (depth float64) {
	weights, pitches := [...]float64{0.52, 0.22, 0.07, 0.02}, [...]int{2, 5, 13, 37}
	for i := range octaves {
		depth += weights[i] * jagged(along, r.peaks*pitches[i], seed*4+i)
	}
	if r.trees > 0 {
		return 0.7 * depth
	}
	return depth
}

// canopy is how much lower the skyline is for the gaps between pines.
func (r ridge) canopy(along float64) float64 {
	if r.trees == 0 {
		return 0
	}
	const tallest, tiers = 0.28, 4
	tree, across := math.Modf(along * float64(r.trees))
	fromTrunk := math.Abs(2*across - 1)
	_, bough := math.Modf(fromTrunk * tiers)
	return tallest * (1 - (0.35+0.65*scatter(int(tree), 60))*(1-fromTrunk+0.12*bough-0.12))
}

// jagged joins some random heights from 0 to 1 with straight lines, and repeats when x has grown by 1.
func jagged(x float64, points, salt int) float64 {
	i, between := math.Modf(x * float64(points))
	return geom.Lerp(scatter(int(i)%points, salt), scatter((int(i)+1)%points, salt), between)
}
