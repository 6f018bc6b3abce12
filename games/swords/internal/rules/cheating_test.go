package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// Each cheat brings a cut to Bob from where an honest one could not reach him.
func TestCheatsAreCorrectedAndScoreNoHit(t *testing.T) {
	advancing := func(metres, from, to, cutAt float64) routine {
		return func(t float64) form {
			f := cut(t - cutAt)
			f.step.Z = -metres * ramp(t, from, to)
			return f
		}
	}
	for name, c := range map[string]struct {
		middle   geom.Vec3
		distance float64
		ann      routine
		fault    vr.Faults
		wrongAt  time.Duration // when the first pose that is not an honest one is taken
	}{
		"a 3 m arm": {distance: 3.8, fault: vr.LongArm, wrongAt: 100 * time.Millisecond, ann: func(t float64) form {
			f := cut(t - 0.3)
			if t >= 0.1 {
				f.grip.Z = -3
			}
			return f
		}},
		// Clamped to an arm's length, this one would still reach.
		"a long arm": {distance: 2, fault: vr.LongArm, wrongAt: 100 * time.Millisecond, ann: func(t float64) form {
			f := cut(t - 0.3)
			if t >= 0.1 {
				f.grip.Z = -3 + 1.6*ramp(t, 0.2, 0.3)
			}
			return f
		}},
		"a 2 m jump of the head": {
			distance: 3.2, fault: vr.FastHead, wrongAt: 100 * time.Millisecond, ann: advancing(2, 0.1, 0.101, 0.15),
		},
		"triple stick speed": {
			distance: 5.7, fault: vr.FastHead, wrongAt: 100 * time.Millisecond,
			ann: advancing(4.5, 0.1, 0.1+4.5/(3*rules.WalkSpeed), 0.5),
		},
		"a head through a pillar": {
			middle: rules.Pillars[0].Sub(geom.V3(0, 0, 0.6)), distance: 2.8, fault: vr.HeadInWall,
			wrongAt: 275 * time.Millisecond, ann: advancing(1.6, 0.1, 0.9, 0.8),
		},
	} {
		t.Run(name, func(t *testing.T) {
			const trip = 100 * time.Millisecond
			s := newBout(t, "rtt=100ms")
			s.face(c.middle, c.distance)
			s.play(c.wrongAt, c.ann, open)
			// The pose takes half the round trip to arrive, and the correction the other half.
			s.RunUntil(trip+100*time.Millisecond, func() bool {
				return s.View(ann).Poses.Mine(s.ID(ann)).Faults&c.fault != 0
			})
			s.Match.Run(2 * time.Second)
			s.expect(0, 0)
			if s.fencers[ann].felt != rules.Flesh {
				t.Error("the cheat never reached Bob, even on Ann's screen")
			}
		})
	}
}

func TestNobodyLeavesTheArenaByWallFloorOrSky(t *testing.T) {
	for _, way := range []geom.Vec3{{X: 2}, {Y: 1}, {Y: -1}} {
		s := newBout(t, "rtt=20ms")
		s.play(5*time.Second, func(t float64) form {
			f := guard(0)
			f.step = way.Scale(t)
			return f
		}, open)
		seen, _ := s.View(bob).Poses.Drawn(s.ID(ann))
		if head := seen.Head.Pos; rules.Level(head).Len() > rules.ArenaRadius || head.Y > 3 || head.Y < -0.3 {
			t.Errorf("going by %v, Ann reached %v", way, head)
		}
	}
}

func TestHonestChargeScores(t *testing.T) {
	s := newBout(t, usual)
	s.face(geom.Vec3{}, 5.7)
	s.play(3*time.Second, func(t float64) form {
		f := cut(t - 1.4)
		f.step.Z = -4.5 * ramp(t, 0, 4.5/rules.WalkSpeed)
		return f
	}, open)
	s.expect(1, 0)
	if s.View(ann).Poses.Mine(s.ID(ann)).Corrections != 0 {
		t.Error("Ann was corrected")
	}
}

func TestPersistentOffenderIsWarnedAndThenLosesTheRound(t *testing.T) {
	s := newBout(t, usual)
	s.play(3*time.Second, func(t float64) form { return form{grip: geom.V3(3, 0, t/100), blade: yawed(0)} }, open)
	if fouls := s.fencers[ann].fouls; len(fouls) != 1 || !strings.Contains(fouls[0].Faults, "out of reach") ||
		s.fighter(ann).Health != rules.MaxHealth-rules.FoulDamage {
		t.Fatalf("%+v leaves %+v", fouls, s.fighter(ann))
	}
	s.await(rules.Over)
	if s.World().Round.Get().Winner != s.ID(bob) {
		t.Errorf("%+v", s.World().Round.Get())
	}
}
