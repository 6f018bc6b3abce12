package rules_test

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const usual = "rtt=100ms,jitter=10ms,loss=2%"

func TestCutWoundsOnce(t *testing.T) {
	s := newBout(t, usual)
	s.play(2*time.Second, cut, open)
	s.expect(1, 0)
	hit := s.fencers[bob].hits[0]
	if hit.Attacker != s.ID(ann) || hit.Victim != s.ID(bob) || hit.Zone != rules.Torso || hit.Fatal ||
		hit.Pos.Dist(geom.V3(0, 1.25, -0.6)) > rules.TorsoRadius+0.01 {
		t.Errorf("%+v", hit)
	}
	if seen, _ := s.View(ann).Fighters.Get(s.ID(bob)); seen.Health != rules.MaxHealth-hit.Damage || hit.Damage != 28 {
		t.Errorf("Bob has %d left after %d damage", seen.Health, hit.Damage)
	}
}

func TestDamageFollowsZoneAndSpeed(t *testing.T) {
	damage := func(height, pace float64) int {
		s := newBout(t, "rtt=20ms")
		s.play(2*time.Second, func(t float64) form {
			f := cut(t * pace)
			f.grip.Y = height
			return f
		}, open)
		s.expect(1, 0)
		return s.fencers[ann].hits[0].Damage
	}
	if head, legs, slow := damage(0, 1), damage(-1.1, 1), damage(0, 0.3); head != 40 || legs != 18 || slow != 22 {
		t.Errorf("head %d, legs %d, head slowly %d", head, legs, slow)
	}
}

func TestBladeMustBeSwungToWound(t *testing.T) {
	for name, r := range map[string]routine{
		"pushed slowly": func(t float64) form { return cut(t / 6) },
		"run in, held still": func(t float64) form {
			f := pointing(0)
			f.step.Z = 0.9*(1-ramp(t, 0, 0.3)) - 0.2
			return f
		},
		"shaken at the skin": func(t float64) form { return pointing(-0.3 + 0.12*math.Sin(50*t)) },
		"flipped in a frame": func(t float64) form { return pointing(math.Copysign(1.2, t-0.5)) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newBout(t, "rtt=20ms")
			s.play(2*time.Second, r, open)
			s.expect(0, 0)
			if s.fencers[ann].felt != rules.Flesh {
				t.Error("the blade never touched Bob")
			}
		})
	}
}

func TestFlailingHitsAtMostTwiceASecond(t *testing.T) {
	s := newBout(t, "rtt=20ms")
	s.play(2*time.Second, func(t float64) form { return pointing(-math.Cos(6 * math.Pi * min(t, 1.4))) }, open)
	s.expect(3, 0) // of eight passes
}

func TestParryStopsACutAndEarnsARiposte(t *testing.T) {
	s := newBout(t, usual)
	s.play(900*time.Millisecond, cut, guarded)
	s.expect(0, 1)
	if p := s.fencers[ann].parries[0]; p.Attacker != s.ID(ann) || p.Defender != s.ID(bob) || p.Clash || p.Speed < 9 {
		t.Errorf("%+v", p)
	}
	s.fencers[ann].routine = open
	s.fencers[bob].routine = func(t float64) form { return cut(t - 1.2) }
	s.Match.Run(2 * time.Second)
	s.expect(1, 1)
	if !s.fencers[ann].hits[0].Riposte || s.fighter(ann).Health != rules.MaxHealth-42 {
		t.Errorf("%+v", s.fencers[ann].hits)
	}
}

func TestTwoCutsThatMeetStopEachOther(t *testing.T) {
	s := newBout(t, "rtt=0ms")
	s.face(geom.Vec3{}, 1.9)
	s.play(2*time.Second, func(t float64) form { return cut(t / 2) }, func(t float64) form {
		f := cut(t / 2)
		f.blade = f.blade.Conj()
		return f
	})
	s.expect(0, 1)
	if !s.fencers[ann].parries[0].Clash || min(s.fighter(ann).Stopped, s.fighter(bob).Stopped) == 0 ||
		max(s.fighter(ann).Riposte, s.fighter(bob).Riposte) != 0 {
		t.Errorf("%+v leaves %+v and %+v", s.fencers[ann].parries, s.fighter(ann), s.fighter(bob))
	}
}

// Ann's cut lands 0.13 s after it begins. At this round trip each sees the other about a quarter of a second late, so
// Bob sees it land at about 0.37 s.
func TestWhenScreensDisagree(t *testing.T) {
	raise := func(at float64) routine { return func(t float64) form { return guard(ramp(t, at, at+0.1)) } }
	for name, c := range map[string]struct {
		bob           routine
		annSaw        rules.ContactKind
		hits, parries int
	}{
		"a parry on the defender's screen alone saves them": {raise(0.15), rules.Flesh, 0, 1},
		"so does one on the attacker's alone": {
			func(t float64) form { return guard(1 - ramp(t, 0, 0.1)) }, rules.Steel, 0, 1,
		},
		"a guard that was late on both does not": {raise(0.45), rules.Flesh, 1, 0},
		"nor does a step back that the attacker had not seen": {func(t float64) form {
			f := guard(0)
			f.step.Z = 0.8 * ramp(t, 0, 0.3)
			return f
		}, rules.Flesh, 1, 0},
		"stepping into a cut that the attacker saw miss costs nothing": {func(t float64) form {
			f := guard(0)
			f.step.Z = 0.5 * (1 - ramp(t, 0, 0.2))
			return f
		}, rules.Nothing, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := newBout(t, "rtt=200ms")
			s.play(2*time.Second, cut, c.bob)
			s.expect(c.hits, c.parries)
			if s.fencers[ann].felt != c.annSaw {
				t.Errorf("Ann's screen showed contact %d, want %d", s.fencers[ann].felt, c.annSaw)
			}
		})
	}
}

func TestBlowWaitsForTheDefendersScreenButNotForEver(t *testing.T) {
	wait := func(bobsLink string) time.Duration {
		s := newBout(t, "rtt=20ms")
		s.play(0, cut, open)
		s.Link(bob).Set(bobsLink)
		s.RunUntil(time.Second, func() bool { return s.fighter(ann).Spent != 0 })
		struck := s.Now()
		s.RunUntil(time.Second, func() bool { return s.fighter(bob).Health < rules.MaxHealth })
		return s.Now().Sub(struck)
	}
	if near, silent := wait("rtt=20ms"), wait("loss=100%"); near > 130*time.Millisecond ||
		silent < 300*time.Millisecond || silent > 360*time.Millisecond {
		t.Errorf("a blow waited %v for a near defender and %v for a silent one", near, silent)
	}
}

func TestBlowsThatCrossBothLandWhoeverIsNearer(t *testing.T) {
	s := newBout(t, "rtt=20ms")
	s.Link(bob).Set("rtt=160ms")
	s.Match.Run(3 * time.Second)
	s.setHealth(ann, 1)
	s.setHealth(bob, 1)
	s.play(2*time.Second, cut, func(t float64) form {
		f := cut(t)
		f.grip.Y = 0
		return f
	})
	s.expect(2, 0)
	if s.World().Round.Get().Phase != rules.Over || s.World().Round.Get().Winner != 0 {
		t.Errorf("%+v, want a draw", s.World().Round.Get())
	}
}

func TestPillarShieldsFromABladeThatPassesThroughIt(t *testing.T) {
	s := newBout(t, "rtt=20ms")
	s.face(rules.Pillars[0], 1.3)
	s.play(2*time.Second, func(t float64) form {
		f := cut(t)
		f.grip.Z = -0.15
		return f
	}, open)
	s.expect(0, 0)
	if s.fencers[ann].felt != rules.Flesh {
		t.Error("the blade never touched Bob")
	}
}
