package front

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/controls/controlstest"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/ripostetest"
)

// rival is the match's other player, who stands still unless a test moves them.
const rival = 0

// seat is a player at a screen, with a real client in a match in virtual time. It is their [Connection] too.
type seat struct {
	*ripostetest.Match[rules.World, rules.Input]
	controlstest.Hands
	t      *testing.T
	front  *Front
	screen *screen
	player int // in the match, or -1
}

// screen also notes where each text is drawn, so that a test can click on what it reads.
type screen struct {
	*painttest.Screen
	places map[string]geom.Vec2
}

func (s *screen) Draw(img paint.Image, m paint.Matrix, opacity float64) {
	before := len(s.Texts)
	s.Screen.Draw(img, m, opacity)
	if len(s.Texts) > before {
		s.places[s.Texts[before]] = m.Apply(geom.V2(float64(img.Size().X), float64(img.Size().Y)).Scale(0.5))
	}
}

// arrive leaves the player at the start screen.
func arrive(t *testing.T, settings rules.Settings) *seat {
	t.Parallel()
	field, err := arena.New(arena.Layout{
		Name: "Field", JetFuel: 190, Triangles: maptest.Ground(arena.Solid, -2000, 0, 2000, 0),
		Spawns: []arena.Spawn{{Pos: geom.V2(-100, -2)}, {Pos: geom.V2(100, -2)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	settings.TimeLimit = time.Hour
	s := &seat{t: t, player: -1, screen: &screen{painttest.NewScreen(640, 360), map[string]geom.Vec2{}}}
	s.screen.Blind, s.Mouse = true, geom.V2(500, 150)
	s.Match = ripostetest.NewMatch(t, rules.Game(), ripostetest.Players(0),
		ripostetest.Setup(func(w *rules.World) error { return w.Open(field, settings) }))
	s.Dial(rules.Game(), riposte.ClientConfig{Name: "Rex"})
	s.RunUntil(time.Second, func() bool { return s.Frame(rival) != nil })
	s.front = New(Config{Screen: s.screen, Devices: &s.Hands, Join: s.join, Leave: s.leave})
	s.play(1)
	return s
}

// sitDown leaves the player standing in the match.
func sitDown(t *testing.T, settings rules.Settings) *seat {
	s := arrive(t, settings)
	s.Text = "Ada"
	s.press("Enter")
	s.await("JETS")
	s.play(30)
	return s
}

func (s *seat) join(e Entry) (Connection, error) {
	s.player = s.Dial(rules.Game(), riposte.ClientConfig{Name: e.Name, Spectator: e.Spectate})
	return s, nil
}

func (s *seat) leave()                       { s.Client(s.player).Close(); s.player = -1 }
func (s *seat) Stats() riposte.ClientStats   { return s.Client(s.player).Stats() }
func (s *seat) Link() string                 { return "udp" }
func (s *seat) SetDrawing(d riposte.Drawing) { s.Client(s.player).SetDrawing(d) }
func (s *seat) SetNet(c netsim.Conditions)   { s.Match.Link(s.player).Set(c.String()) }
func (s *seat) Resuming() bool               { return s.Client(s.player).Resuming() }

func (s *seat) play(frames int) {
	for range frames {
		var v *view
		if in := s.front.Input(); s.player >= 0 {
			s.SetInput(s.player, in)
		}
		s.Step()
		if s.player >= 0 {
			v = s.Frame(s.player)
		}
		s.screen.Texts, s.screen.Draws = nil, 0
		s.front.Draw(v, s.Now())
		s.EndFrame()
	}
}

func (s *seat) until(what string, done func() bool) (frames int) {
	s.t.Helper()
	for ; !done(); frames++ {
		s.play(1)
		if frames > 30*rules.TickRate {
			s.t.Fatalf("waited in vain for %s; the screen says %q", what, s.screen.Texts)
		}
	}
	return frames
}

func (s *seat) shows(text string) bool {
	return slices.ContainsFunc(s.screen.Texts, func(line string) bool { return strings.Contains(line, text) })
}

func (s *seat) await(text string) {
	s.t.Helper()
	s.until(text, func() bool { return s.shows(text) })
}

func (s *seat) press(key string) {
	s.Tap(key)
	s.play(2)
}

// pressPad takes a button's standard number.
func (s *seat) pressPad(button int) {
	s.Pad.Buttons[button] = true
	s.play(3)
	s.Pad.Buttons[button] = false
	s.play(1)
}

// click holds the button for as long as a finger does.
func (s *seat) click(text string) {
	s.t.Helper()
	s.await(text)
	s.Mouse = s.screen.places[text]
	s.Hold("Mouse0")
	s.play(6)
	s.Release()
	s.play(1)
}

// me is the player's soldier as the authority has it, and drawn as their screen does.
func (s *seat) me() rules.Soldier {
	me, _ := s.World().Soldiers.Get(s.ID(s.player))
	return me
}

func (s *seat) drawn() rules.Soldier {
	me, _ := s.View(s.player).Soldiers.Get(s.ID(s.player))
	return me
}
