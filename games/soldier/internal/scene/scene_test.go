package scene

import (
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/hud"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// seat is one player at a screen, in a match with some bots.
type seat struct {
	*ripostetest.Match[rules.World, rules.Input]
	scene   *Scene
	screen  *painttest.Screen
	key     string // held down
	pointer geom.Vec2
}

func (s *seat) Held(name string) bool { return name == s.key }
func (s *seat) Pressed(string) bool   { return false }

func sitDown(t *testing.T, bots, scoreLimit int) *seat {
	file, err := mapfile.Load("../../maps/highfall.tmj")
	if err != nil {
		t.Fatal(err)
	}
	var mind bot.Player
	mind.Study(file.Map)
	game := rules.Game()
	game.Bot = mind.Play
	s := &seat{screen: painttest.NewScreen(1280, 720), pointer: geom.V2(640, 360)}
	s.screen.Blind, s.scene = true, New(s.screen)
	s.Match = ripostetest.NewMatch(t, game, ripostetest.Players(1), ripostetest.Seed(1), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *rules.World) error {
			return w.Open(file.Map, rules.Settings{ScoreLimit: scoreLimit, TimeLimit: time.Hour})
		}))
	for i := range bots {
		if _, err := s.Authority().AddBot("bot " + string('a'+rune(i))); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *seat) play(frames int) {
	for range frames {
		s.SetInput(0, s.scene.Input(s, s.pointer))
		s.Step()
		s.screen.Texts, s.screen.Draws = nil, 0
		s.scene.Draw(s.Frame(0), hud.Link{Kind: "UDP", Ping: 150 * time.Millisecond})
	}
}

func (s *seat) shows(text string) bool { return slices.Contains(s.screen.Texts, text) }

func (s *seat) me() rules.Soldier {
	me, _ := s.View(0).Soldiers.Get(s.ID(0))
	return me
}

func TestTheSoldierAimsAtThePointerOnAnyScreen(t *testing.T) {
	s := sitDown(t, 0, 30)
	for _, size := range []image.Point{{1280, 720}, {300, 700}, {2560, 1080}} {
		s.screen.Pixels = image.NewRGBA(image.Rectangle{Max: size})
		s.pointer = geom.V2(0.9*float64(size.X), 0.2*float64(size.Y))
		s.play(90)
		shoulder := s.scene.OnScreen(s.me().Shoulder())
		if !image.Pt(int(shoulder.X), int(shoulder.Y)).In(s.screen.Pixels.Rect) || shoulder.Y < float64(size.Y)/2 {
			t.Errorf("at %v the soldier is at %v, which does not leave more room toward the pointer", size, shoulder)
		}
		if want := s.pointer.Sub(shoulder).Angle(); math.Abs(geom.WrapAngle(s.me().Aim-want)) > 0.02 {
			t.Errorf("at %v the aim is %v, want %v", size, s.me().Aim, want)
		}
	}
}

func TestNoWindowShowsMoreThanTheRulesAllow(t *testing.T) {
	s := sitDown(t, 0, 30)
	reach := geom.V2(rules.ViewWidth, rules.ViewHeight).Scale((1 + rules.MaxLean) / 2).Add(geom.V2(1, 1))
	for _, size := range []image.Point{{1280, 720}, {200, 2000}, {5120, 400}} {
		for _, toward := range []float64{-3, 0, 1, 4} { // a drag can take the pointer out of the window
			var c camera
			corner, subject := geom.V2(float64(size.X), float64(size.Y)), s.me().Eye()
			for range 60 {
				subject = subject.Add(geom.V2(-11, -11))
				c.follow(s.View(0).Map.Get(), subject, corner.Scale(toward), size, 1)
				lo, hi := c.Apply(subject.Sub(reach)), c.Apply(subject.Add(reach))
				if lo.X > 0 || lo.Y > 0 || hi.X < corner.X || hi.Y < corner.Y {
					t.Fatalf("a window of %v shows more than the pixels from %v to %v", size, lo, hi)
				}
			}
		}
	}
}

func TestOnlyADeathInViewLeavesABody(t *testing.T) {
	s := sitDown(t, 0, 30)
	other := s.ID(s.Join())
	for _, step := range []struct {
		what           string
		away           float64
		health         int
		actors, bodies int
	}{
		{"arrives", 0, 1, 2, 0}, {"leaves", 2000, 1, 1, 0}, {"dies afar", 2000, 0, 1, 0}, {"is found dead", 0, 0, 2, 0},
		{"lives", 0, 1, 2, 0}, {"dies in view", 0, 0, 2, 1},
	} {
		for range 30 {
			soldier := s.World().Soldiers.Edit(other)
			soldier.Pos, soldier.Health = s.me().Pos.Sub(geom.V2(0, step.away)), step.health
			soldier.Respawn = s.Authority().Tick() + 1000
			s.play(1)
		}
		if len(s.scene.actors) != step.actors || len(s.scene.corpses) != step.bodies {
			t.Errorf("a soldier %s: %d actors and %d bodies", step.what, len(s.scene.actors), len(s.scene.corpses))
		}
	}
}

func TestControlsShowUntilThePlayerActsAndScoresOnTab(t *testing.T) {
	s := sitDown(t, 0, 30)
	for _, step := range []struct {
		key          string
		frames       int
		help, scores bool
	}{{"", 600, true, false}, {"KeyS", 600, false, false}, {"KeyH", 1, true, false}, {"Tab", 1, false, true}} {
		s.key = step.key
		if s.play(step.frames); s.shows("jump") != step.help || s.shows("KILLS") != step.scores {
			t.Errorf("holding %q, the screen says %q", step.key, s.screen.Texts)
		}
	}
}

func TestAFullRoundIsShownInFewDraws(t *testing.T) {
	s := sitDown(t, 15, 10)
	unseen := []string{"joined", "150 ms", "Killed by", "Back in 3", "Back in 1", "wins", "Next round in 1"}
	busiest := 0
	for range 300 * rules.TickRate {
		s.play(1)
		unseen, busiest = slices.DeleteFunc(unseen, s.shows), max(busiest, s.screen.Draws)
		if s.View(0).Round.Get().Number > 1 {
			break
		}
	}
	if len(unseen) > 0 {
		t.Errorf("the screen never said %q", unseen)
	}
	if t.Logf("the busiest frame took %d draws", busiest); busiest > 1000 {
		t.Error("that is too many for a browser")
	}
}
