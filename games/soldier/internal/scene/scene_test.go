package scene

import (
	"image"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

func TestOnlyADeathInViewLeavesABody(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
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

func TestEachDeedIsHeard(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	s.play(30)
	for _, step := range []struct {
		in     rules.Input
		frames int // that it is held for
		want   []sound.Cue
	}{
		{rules.Input{Choose: uint8(rules.Sniper) + 1}, 1, []sound.Cue{sound.Switch}},
		{rules.Input{Fire: true, Aim: 0.3}, 30, []sound.Cue{sound.Charge, sound.Sniper}},
		{rules.Input{Reload: true}, 1, []sound.Cue{sound.Unload, sound.Load}},
		{rules.Input{Right: true}, 60, []sound.Cue{sound.LeftStep, sound.RightStep}},
		{rules.Input{Jump: true}, 10, []sound.Cue{sound.Jump, sound.Landing}},
		{rules.Input{Roll: true}, 1, []sound.Cue{sound.Tumble}},
		{rules.Input{Jet: true}, 20, []sound.Cue{sound.Jet}},
		{rules.Input{Throw: true, Aim: -0.3}, 1, []sound.Cue{sound.Throw, sound.Bounce, sound.Explosion}},
	} {
		s.speaker.Voices = nil
		s.SetInput(0, step.in)
		s.play(step.frames)
		s.SetInput(0, rules.Input{})
		s.play(200)
		for _, cue := range step.want {
			if !s.speaker.Heard(cue) {
				t.Errorf("after %+v, cue %d was not heard", step.in, cue)
			}
		}
	}
}

func TestThePlayersBulletStopsAtItsVictimBeforeTheAuthoritySaysSo(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	victim := s.enemyAt(100)
	s.press(rules.Input{Fire: true})
	s.playUntil("the bullet to stop", func() bool {
		for _, f := range s.scene.flights {
			return f.struck != 0
		}
		return false
	})
	if soldier, _ := s.World().Soldiers.Get(victim); soldier.Health < rules.MaxHealth {
		t.Error("the screen was no sooner than the authority")
	}
	s.play(30)
	if !s.speaker.Heard(sound.HitMarker) && !s.speaker.Heard(sound.HeadshotMarker) {
		t.Error("the authority did not confirm the hit")
	}
}

func TestBulletsLeaveTheGunOfOneWhoIsDrawnAhead(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	s.Client(0).SetDrawing(riposte.Drawing{Extrapolate: true})
	runner := s.enemyAt(-200)
	s.SetInput(1, rules.Input{Right: true})
	s.play(60)
	s.SetInput(1, rules.Input{Right: true, Fire: true, Aim: -1.5})
	s.playUntil("a shot", func() bool { return len(s.scene.flights) > 0 })
	gun := s.scene.actors[runner].state.Shoulder()
	for id, b := range s.View(0).Bullets.All() {
		if from := s.scene.flights[id].at(b, float64(b.Born)); from.Dist(gun) > 3 || b.Origin.Dist(gun) < 15 {
			t.Errorf("a bullet fired at %v is drawn from %v, and its gun at %v", b.Origin, from, gun)
		}
	}
}

func TestAGhostTrailsThePredictedPlayer(t *testing.T) {
	s := sitDown(t, field(t), rules.Settings{})
	s.SetInput(0, rules.Input{Right: true})
	s.play(120)
	ghostly := func() (behind, elsewhere int) {
		s.screen.Blind = false
		s.play(1)
		me := s.scene.OnScreen(s.me().Chest())
		for y := int(me.Y) - 8; y < int(me.Y)+8; y++ {
			for x := range s.screen.Size().X {
				c, want := s.screen.Pixels.RGBAAt(x, y), image.Rect(int(me.X)-50, 0, int(me.X), 1000)
				if cyan := int(c.G) > int(c.R)+25 && c.G > 110; cyan && image.Pt(x, y).In(want) {
					behind++
				} else if cyan {
					elsewhere++
				}
			}
		}
		return behind, elsewhere
	}
	without, _ := ghostly()
	s.options.Ghosts = true
	if behind, elsewhere := ghostly(); behind < without+20 || elsewhere > 10 {
		t.Errorf("%d cyan pixels trail the runner (%d with no ghosts), and %d are elsewhere", behind, without, elsewhere)
	}
}

func TestAFlagGoesWithItsThiefUntilTheyScore(t *testing.T) {
	file, err := maps.Load("highfall")
	if err != nil {
		t.Fatal(err)
	}
	s := sitDown(t, file.Map, rules.Settings{Mode: rules.CaptureTheFlag})
	s.play(30)
	mine := s.me().Team
	for _, step := range []struct {
		base    rules.Team
		want    sound.Cue
		carried bool
	}{{mine.Other(), sound.FlagTaken, true}, {mine, sound.Scored, false}} {
		flag, _ := s.World().FlagOf(step.base)
		s.World().Soldiers.Edit(s.ID(0)).Pos = flag.Home.Sub(geom.V2(0, 2))
		s.play(40)
		if !s.speaker.Heard(step.want) || s.scene.carried(mine.Other()) != step.carried {
			t.Errorf("at the %v base, want cue %d, and the flag carried: %v", step.base, step.want, step.carried)
		}
	}
}

func TestANewMapLeavesNothingOfTheOld(t *testing.T) {
	next := field(t, maptest.Box(arena.Lava, 200, -10, 300, 0))
	s := sitDown(t, field(t), rules.Settings{ScoreLimit: 1, Rotation: []*arena.Map{next}})
	s.enemyAt(60)
	s.SetInput(0, rules.Input{Fire: true})
	s.playUntil("a body", func() bool { return len(s.scene.corpses) > 0 })
	s.SetInput(0, rules.Input{})
	s.playUntil("the next map", func() bool { return s.scene.arena.Digest == next.Digest })
	if len(s.scene.corpses) > 0 || !s.speaker.Heard(sound.RoundWon) || !s.speaker.Heard(sound.KillMarker) {
		t.Errorf("%d bodies came along, or the win was not heard", len(s.scene.corpses))
	}
	s.speaker.Voices = nil
	s.playUntil("the next round", func() bool { return s.scene.round.Number == 2 })
	if !s.speaker.Heard(sound.RoundStart) || !s.scene.camera.sees(s.me().Pos) {
		t.Errorf("the round began unheard, or with the camera at %v", s.scene.camera.centre)
	}
}

func TestAFullMatchIsShownInFewDraws(t *testing.T) {
	file, err := maps.Load("highfall")
	if err != nil {
		t.Fatal(err)
	}
	s := sitDown(t, file.Map, rules.Settings{Mode: rules.CaptureTheFlag})
	s.addBots(15)
	s.options.Ghosts = true
	busiest, kills := 0, 0
	s.playUntil("ten kills", func() bool {
		for range s.View(0).Kills.All() {
			kills++
		}
		busiest = max(busiest, s.screen.Draws)
		return kills >= 10
	})
	t.Logf("the busiest frame took %d draws", busiest)
	if busiest > 900 {
		t.Error("that is too many for a browser")
	}
}
