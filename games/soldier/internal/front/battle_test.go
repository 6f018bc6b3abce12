package front

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

func TestTheSoldierAimsAtThePointerAndTheHUDFitsOnAnyScreen(t *testing.T) {
	s := sitDown(t, rules.Settings{Mode: rules.CaptureTheFlag})
	s.press("KeyN")
	for _, size := range []image.Point{{300, 700}, {1280, 400}, {800, 600}} {
		s.screen.Pixels = image.NewRGBA(image.Rectangle{Max: size})
		s.Mouse = geom.V2(0.9*float64(size.X), 0.2*float64(size.Y))
		s.play(90)
		want := s.Mouse.Sub(s.front.scene.OnScreen(s.me().Shoulder())).Angle()
		if math.Abs(geom.WrapAngle(s.me().Aim-want)) > 0.02 {
			t.Errorf("at %v the aim is %.3f, want %.3f", size, s.me().Aim, want)
		}
		texts := s.screen.Texts
		s.Hold("Tab")
		s.await("DEATHS")
		s.Release()
		for _, text := range append(texts, s.screen.Texts...) {
			if at := s.screen.places[text]; !image.Pt(int(at.X), int(at.Y)).In(s.screen.Pixels.Rect) {
				t.Errorf("at %v the text %q is at %v", size, text, at)
			}
		}
	}
	s.screen.Pixels = image.NewRGBA(image.Rectangle{}) // minimised
	s.play(2)
}

func TestAKillShowsItsDamageItsVictimAndTheWin(t *testing.T) {
	s := sitDown(t, rules.Settings{ScoreLimit: 1})
	s.Hold("Mouse0")
	s.until("the kill", func() bool {
		rex, _ := s.View(s.player).Soldiers.Get(s.ID(rival))
		s.Mouse = s.front.scene.OnScreen(rex.Eye())
		return s.shows("You killed")
	})
	if n := strings.Count(strings.Join(s.screen.Texts, "|"), strconv.Itoa(rules.MaxHealth)); n != 2 {
		t.Errorf("want the player's health and the sum of the damage; the screen says %q", s.screen.Texts)
	}
	s.await("You win")
}

func TestTheHUDFollowsAFlagFromItsBaseToACapture(t *testing.T) {
	s := sitDown(t, rules.Settings{Mode: rules.CaptureTheFlag})
	team := s.me().Team
	runTo := func(flag rules.Team, news string) {
		f, _ := s.World().FlagOf(flag)
		s.Hold(map[bool]string{true: "KeyA", false: "KeyD"}[f.Home.X < s.me().Pos.X])
		s.await(news)
		s.Release()
	}
	runTo(team.Other(), "You have the flag!")
	if !s.shows("flag taken") {
		t.Errorf("the score bar does not say that a flag is away: %q", s.screen.Texts)
	}
	runTo(team, team.String()+" scores!")
}

func TestTheLabsFigureIsHowLongAMoveReallyTakes(t *testing.T) {
	s := sitDown(t, rules.Settings{})
	wait := func(key string) (ms float64) {
		s.play(5 * rules.TickRate)
		start := s.drawn().Pos.X
		s.Hold(key)
		defer s.Release()
		return float64(s.until("a move", func() bool { return s.drawn().Pos.X != start })) * 1000 / rules.TickRate
	}
	s.press("KeyN")
	s.click("Overseas")
	if ms := wait("KeyA"); ms > 40 || s.Stats().RTT.Milliseconds() < 130 || s.me().Fired != 0 {
		t.Errorf("predicted, a move took %.0f ms at a ping of %v; fired at tick %d", ms, s.Stats().RTT, s.me().Fired)
	}
	s.press("KeyP")
	ms := wait("KeyD")
	figure := s.screen.Texts[slices.Index(s.screen.Texts, "Without")+1]
	if shown, _ := strconv.ParseFloat(strings.TrimSuffix(figure, " ms"), 64); ms < 150 || math.Abs(shown-ms) > 50 {
		t.Errorf("without prediction a move took %.0f ms, and the panel says %q", ms, figure)
	}
	s.click("Extrapolate")
	s.until("the others to be drawn ahead", func() bool { return s.Frame(s.player).Ahead > 0 })
	s.press("KeyN")
	s.await("Prediction is off")
}

func TestASliderFollowsADragBeyondThePanel(t *testing.T) {
	s := sitDown(t, rules.Settings{})
	s.press("KeyN")
	s.Mouse = s.screen.places["Lag"].Add(geom.V2(40, 0))
	s.Hold("Mouse0")
	s.play(2)
	s.Mouse = geom.V2(600, 300)
	s.play(60)
	if !s.shows("+500 ms") || s.me().Fired != 0 {
		t.Errorf("fired at tick %d, and the screen says %q", s.me().Fired, s.screen.Texts)
	}
}

func TestABannerStaysUpUntilALostConnectionIsBack(t *testing.T) {
	s := sitDown(t, rules.Settings{})
	s.Match.Link(s.player).Set("loss=100%")
	s.await("Reconnecting…")
	s.Match.Link(s.player).Set("loss=0%")
	s.until("play to go on", func() bool { return !s.shows("Reconnecting…") && s.shows("JETS") })
}
