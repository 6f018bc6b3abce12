package scene

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/games/soldier/internal/sound/soundtest"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// seat is one player at a screen, 150 ms from the authority.
type seat struct {
	*ripostetest.Match[rules.World, rules.Input]
	t       *testing.T
	game    *riposte.Game[rules.World, rules.Input]
	player  int
	scene   *Scene
	options Options
	screen  *painttest.Screen
	speaker soundtest.Speaker
}

// field is flat ground at y = 0, with a start in the middle.
func field(t *testing.T, more ...[]arena.Triangle) *arena.Map {
	return maptest.New(t, 200, geom.Vec2{}, slices.Concat(more...), maptest.Ground(arena.Solid, -3000, 0, 3000, 0))
}

func sitDown(t *testing.T, m *arena.Map, settings rules.Settings) *seat {
	s := &seat{t: t, game: rules.Game(), screen: painttest.NewScreen(640, 360)}
	s.game.Bot = new(bot.Player).Play
	s.screen.Blind, s.scene = true, New(paint.NewPen(s.screen), sound.NewMixer(&s.speaker))
	settings.TimeLimit = time.Hour
	s.Match = ripostetest.NewMatch(t, s.game, ripostetest.Players(1), ripostetest.Seed(1), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *rules.World) error { return w.Open(m, settings) }))
	return s
}

func (s *seat) addBots(n int) {
	for i := range n {
		if _, err := s.Authority().AddBot("bot " + strconv.Itoa(i)); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *seat) play(frames int) {
	for range frames {
		s.Step()
		s.screen.Draws = 0
		s.scene.Draw(s.Frame(s.player), s.options)
		s.scene.pen.EndFrame()
	}
}

func (s *seat) playUntil(what string, done func() bool) {
	s.t.Helper()
	for frames := 0; !done(); frames++ {
		if frames > 300*rules.TickRate {
			s.t.Fatalf("waited five minutes for %s", what)
		}
		s.play(1)
	}
}

// press gives an input for one frame.
func (s *seat) press(in rules.Input) {
	s.SetInput(0, in)
	s.play(1)
	s.SetInput(0, rules.Input{})
}

// enemyAt stands another player some way to the right, and waits until both can be hurt.
func (s *seat) enemyAt(x float64) riposte.PlayerID {
	id := s.ID(s.Join())
	s.World().Soldiers.Edit(id).Pos.X = x
	s.play(2 * rules.TickRate)
	return id
}

func (s *seat) me() rules.Soldier {
	me, _ := s.View(0).Soldiers.Get(s.ID(0))
	return me
}
