package scene

import (
	"image"
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

func TestNoWindowShowsMoreThanTheRulesAllow(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	reach := geom.V2(rules.ViewWidth, rules.ViewHeight).Scale((1 + rules.MaxLean) / 2).Add(geom.V2(1, 1))
	for _, size := range []image.Point{{1280, 720}, {200, 2000}, {5120, 400}} {
		for _, toward := range []float64{-4, -1, 0, 1, 4} { // a drag can take the pointer out of the window
			var c camera
			corner, subject := geom.V2(float64(size.X), float64(size.Y)), s.me().Eye()
			for range 60 {
				subject = subject.Add(geom.V2(-11, -11))
				c.follow(s.View(0).Map.Get(), subject, geom.V2(toward, toward), size, 1)
				lo, hi := c.Apply(subject.Sub(reach)), c.Apply(subject.Add(reach))
				if lo.X > 0 || lo.Y > 0 || hi.X < corner.X || hi.Y < corner.Y {
					t.Fatalf("a window of %v shows more than the pixels from %v to %v", size, lo, hi)
				}
			}
		}
	}
}

func TestTheViewLeansTowardTheAimOnAnyScreen(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	s.options.Lean = geom.V2(0.8, -0.6)
	for _, size := range []image.Point{{1280, 720}, {300, 700}, {1600, 500}} {
		s.screen.Pixels = image.NewRGBA(image.Rectangle{Max: size})
		s.play(60)
		at := s.scene.OnScreen(s.me().Eye())
		if x, y := at.X/float64(size.X), at.Y/float64(size.Y); x < 0.2 || x > 0.35 || y < 0.6 || y > 0.75 {
			t.Errorf("on a screen of %v, one who aims up and right is drawn at %v", size, at)
		}
	}
}

func TestASpectatorFollowsOrRoamsWithinTheMap(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	far := s.enemyAt(2000)
	s.player, s.options.Follow = s.Dial(s.game, riposte.ClientConfig{Name: "watcher", Spectator: true}), far
	s.Run(2 * time.Second)
	s.play(60)
	if math.Abs(s.scene.camera.centre.X-2000) > 100 {
		t.Errorf("following a soldier at x = 2000, the camera is at %v", s.scene.camera.centre)
	}
	s.options = Options{Roam: geom.V2(1, 0)}
	s.play(300)
	if s.scene.subject.X != 3000 {
		t.Errorf("roaming right ends at %v, want the map's edge", s.scene.subject)
	}
}
