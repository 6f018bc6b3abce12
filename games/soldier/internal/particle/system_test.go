package particle

import (
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/geom"
)

func TestABarrageIsBoundedAndClears(t *testing.T) {
	screen := painttest.NewScreen(8, 8)
	screen.Blind = true
	pen, s := paint.NewPen(screen), NewSystem()
	for range 100 {
		s.Explosion(geom.Vec2{}, 85)
		s.Celebration(geom.Vec2{}, paint.White)
	}
	s.Draw(pen, paint.Shift(0, 0))
	if screen.Draws != limit || screen.Images > 12 {
		t.Errorf("%d draws of %d images, want %d of a few", screen.Draws, screen.Images, limit)
	}
	for range 180 {
		s.Advance(1)
	}
	if len(s.particles) > 0 {
		t.Errorf("%d particles are left after three seconds", len(s.particles))
	}
}
