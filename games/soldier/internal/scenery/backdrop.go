package scenery

import (
	"image"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// Backdrop is a landscape at dusk that drifts by, for a screen that has no map to show. The zero value is ready.
type Backdrop struct {
	sky   *sky
	size  image.Point
	drift float64 // in heights of the screen
}

// Draw covers the screen, some ticks after the last time.
func (b *Backdrop) Draw(pen *paint.Pen, ticks float64) {
	if size := pen.Size(); size != b.size && size.X > 0 && size.Y > 0 {
		b.Release()
		b.sky, b.size = newSky(pen, paint.RGB(0x2c3470), paint.RGB(0xe8946c), geom.Vec2{}), size
	}
	b.drift += ticks / 300
	if b.sky != nil {
		corner := image.Pt(int(b.drift*float64(b.size.Y)), -b.size.Y/2)
		b.sky.draw(pen, image.Rectangle{Max: b.size}.Add(corner), 1)
	}
}

// Release frees the images. The backdrop can still be drawn, and then makes them again.
func (b *Backdrop) Release() {
	if b.sky != nil {
		b.sky.release()
	}
	b.sky, b.size = nil, image.Point{}
}
