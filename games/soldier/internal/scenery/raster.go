package scenery

import (
	"image"
	"math"

	"github.com/riposte-net/riposte/geom"
)

// sampleX places the four samples of a pixel, one in each quarter of its height, so that no two share a column.
var sampleX = [4]float64{0.375, 0.875, 0.125, 0.625}

// raster turns faces into tiles. It samples each pixel four times rather than blending by coverage, as a canvas does,
// which would show a seam along every edge that two triangles share.
type raster struct {
	scale    float64
	textures [patternCount]texture
	corner   image.Point                    // of the tile in hand, in pixels from the map's origin
	samples  [tileSize * 4][tileSize]uint32 // premultiplied, red in the low byte
	pixels   *image.NRGBA
}

func newRaster(scale float64) *raster {
	r := &raster{scale: scale, pixels: image.NewNRGBA(image.Rect(0, 0, tileSize, tileSize))}
	for p, w := range weaves {
		r.textures[p] = newTexture(w, scale)
	}
	return r
}

// render returns a tile, valid until the next call, or nil if it is empty.
func (r *raster) render(faces []face, corner image.Point) *image.NRGBA {
	r.corner = corner
	lo := geom.V2(float64(corner.X), float64(corner.Y)).Scale(1 / r.scale)
	hi := lo.Add(geom.V2(tileSize, tileSize).Scale(1 / r.scale))
	empty := true
	for i := range faces {
		f := &faces[i]
		if f.hi.X < lo.X || f.lo.X > hi.X || f.hi.Y < lo.Y || f.lo.Y > hi.Y {
			continue
		}
		if r.fill(f, lo) {
			empty = false
		}
	}
	if empty {
		return nil
	}
	r.resolve()
	return r.pixels
}

// fill reports whether the face covered any sample.
func (r *raster) fill(f *face, tileOrigin geom.Vec2) (covered bool) {
	var p [3]geom.Vec2
	for i := range p {
		p[i] = f.points[i].Sub(tileOrigin).Scale(r.scale)
	}
	shade := newGradient(p, f.colors)
	top, middle, bottom := p[0], p[1], p[2]
	for row, end := firstFrom(top.Y*4-0.5, tileSize*4), firstFrom(bottom.Y*4-0.5, tileSize*4); row < end; row++ {
		y := (float64(row) + 0.5) / 4
		long, short := crossing(top, bottom, y), 0.0
		if y < middle.Y {
			short = crossing(top, middle, y)
		} else {
			short = crossing(middle, bottom, y)
		}
		if long > short {
			long, short = short, long
		}
		offset := sampleX[row%4]
		if from, to := firstFrom(long-offset, tileSize), firstFrom(short-offset, tileSize); from < to {
			r.span(row, from, to, shade.at(float64(from)+offset, y), shade.at(float64(to-1)+offset, y), f.pattern)
			covered = true
		}
	}
	return covered
}

// firstFrom returns the first integer that is at least x, held between 0 and limit.
func firstFrom(x, limit float64) int { return int(math.Ceil(geom.Clamp(x, 0, limit))) }

func crossing(a, b geom.Vec2, y float64) float64 { return a.X + (b.X-a.X)*(y-a.Y)/(b.Y-a.Y) }

// span blends a run of samples, whose colour goes from first to last.
func (r *raster) span(row, from, to int, first, last fixedColor, p pattern) {
	var step fixedColor
	for i := range step {
		step[i] = (last[i] - first[i]) / int64(max(to-from-1, 1))
	}
	texture := r.textures[p].row(r.corner.X+from, r.corner.Y+row/4)
	red, green, blue, alpha := first[0], first[1], first[2], first[3]
	samples := r.samples[row][from:to]
	for i, under := range samples {
		light := 256 + 2*int64(texture[i])
		c := uint32(min(red*light>>24, 255) | min(green*light>>24, 255)<<8 | min(blue*light>>24, 255)<<16 | 255<<24)
		if a := uint32(alpha >> 16); a < 255 {
			c = weigh(c, a) + weigh(under, 256-a)
		}
		samples[i] = c
		red, green, blue, alpha = red+step[0], green+step[1], blue+step[2], alpha+step[3]
	}
}

const evenBytes = 0x00ff00ff

// weigh multiplies each byte of c by weight/256.
func weigh(c, weight uint32) uint32 {
	return (c&evenBytes*weight>>8)&evenBytes | (c>>8&evenBytes*weight)&^evenBytes
}

// resolve averages the samples into pixels, and clears them for the next tile.
func (r *raster) resolve() {
	for y := range tileSize {
		rows, out := r.samples[y*4:y*4+4], r.pixels.Pix[y*r.pixels.Stride:]
		for x := range tileSize {
			var even, odd uint32
			for i := range rows {
				even, odd = even+rows[i][x]&evenBytes, odd+rows[i][x]>>8&evenBytes
			}
			red, green, blue, alpha := even&0xffff>>2, odd&0xffff>>2, even>>18, odd>>18
			if alpha > 0 && alpha < 255 {
				red, green, blue = min(red*255/alpha, 255), min(green*255/alpha, 255), min(blue*255/alpha, 255)
			}
			out[x*4], out[x*4+1], out[x*4+2], out[x*4+3] = uint8(red), uint8(green), uint8(blue), uint8(alpha)
		}
		clear(rows)
	}
}

// fixedColor is red, green, blue and alpha, each with 16 bits of fraction.
type fixedColor [4]int64

// gradient is the plane through the colours of a triangle's corners.
type gradient struct {
	origin geom.Vec2
	base   [4]float64
	slope  [4]geom.Vec2
}

func newGradient(p [3]geom.Vec2, colors [3][4]float64) gradient {
	g := gradient{origin: p[0], base: colors[0]}
	u, v := p[1].Sub(p[0]), p[2].Sub(p[0])
	for i := range g.slope {
		g.slope[i] = u.Perp().Scale(colors[2][i] - g.base[i]).Sub(v.Perp().Scale(colors[1][i] - g.base[i])).
			Scale(1 / u.Cross(v))
	}
	return g
}

func (g *gradient) at(x, y float64) (c fixedColor) {
	x, y = x-g.origin.X, y-g.origin.Y
	for i := range c {
		c[i] = int64(geom.Clamp(g.base[i]+g.slope[i].X*x+g.slope[i].Y*y+0.5, 0, 255.5) * 65536)
	}
	return c
}
