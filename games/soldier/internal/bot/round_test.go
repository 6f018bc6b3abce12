package bot

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

func TestBotsAloneWinARoundInEveryModeOnEveryBuiltInMap(t *testing.T) {
	for _, name := range maps.Names() {
		for _, s := range []rules.Settings{
			{Mode: rules.Deathmatch}, {Mode: rules.TeamMatch}, {Mode: rules.CaptureTheFlag, ScoreLimit: 3},
		} {
			t.Run(name+"/"+s.Mode.String(), func(t *testing.T) {
				s.TimeLimit = time.Hour // so that only the score can end it
				b := newBrawl(t, builtIn(t, name), s, 8, regular.Play)
				won := b.runUntil(15*time.Minute, func() bool { return b.World().Round.Get().Decided })
				t.Logf("seed %d: %d s, %d kills, %d accidents; flags taken, dropped, returned, captured: %v; pickups %v",
					seed, b.Tick()/rules.TickRate, b.kills, b.accidents, b.deeds, b.collected)
				if !won || b.accidents > b.kills/5 || b.collected[arena.Medikit] == 0 {
					t.Error("want a winner within 15 minutes, few accidents, and medikits used")
				}
			})
		}
	}
}

func TestBotsPlayOnAcrossChangesOfMap(t *testing.T) {
	s := rules.Settings{Mode: rules.CaptureTheFlag, ScoreLimit: 1, TimeLimit: time.Hour}
	s.Rotation = []*arena.Map{builtIn(t, "cinder"), maptest.New(t, 0, origin, plain)}
	b := newBrawl(t, builtIn(t, "frostgate"), s, 4, regular.Play)
	if !b.runUntil(15*time.Minute, func() bool { return b.World().Round.Get().Number == 4 }) {
		t.Errorf("seed %d: still in round %d", seed, b.World().Round.Get().Number)
	}
}

func TestEachSkillBeatsTheOneBelow(t *testing.T) {
	m := builtIn(t, "highfall")
	regular.Study(m)
	for _, skill := range []Skill{Normal, Hard} {
		teams := [...]*Player{
			rules.Red: {Skill: skill, studied: regular.studied}, rules.Blue: {Skill: skill - 1, studied: regular.studied},
		}
		b := newBrawl(t, m, endless(rules.TeamMatch), 8, func(v *riposte.View[rules.World]) rules.Input {
			score, _ := v.World.Scores.Get(v.Me)
			return teams[max(score.Team, rules.Red)].Play(v)
		})
		b.run(4 * 60 * rules.TickRate)
		points := b.World().Round.Get().Points
		t.Logf("seed %d: %v %d, %v %d", seed, skill, points[rules.Red], skill-1, points[rules.Blue])
		if 4*points[rules.Red] < 5*points[rules.Blue] {
			t.Error("want a lead of at least a quarter")
		}
	}
}
