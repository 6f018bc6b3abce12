package vr_test

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/vr"
)

func TestUnusablePosesHoldTheLastGoodOne(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, bad := range map[string]vr.Pose{
		"NaN":             {Pos: geom.V3(0, nan, 0), Rot: geom.Quat{W: 1}},
		"infinity":        {Pos: geom.V3(inf, 0, 0), Rot: geom.Quat{W: 1}},
		"far away":        {Pos: geom.V3(0, 0, 1e30), Rot: geom.Quat{W: 1}},
		"NaN rotation":    {Rot: geom.Quat{X: nan}},
		"zero quaternion": {},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMatch(t, lossy)
			good, lost := m.seen().Body, vr.Hand{Pose: bad, Curls: [5]float64{nan, -inf}}
			m.play(4*time.Second, func(float64) vr.Body { return vr.Body{Head: bad, Hands: [2]vr.Hand{lost, lost}} })
			if !(tip(m.seen().Body).Dist(tip(good)) < 0.01 && tip(m.own.Body).Dist(tip(good)) < 0.01) {
				t.Fatalf("the other sees %+v, and the owner %+v", m.seen(), m.own.Body)
			}
			// The head is found again elsewhere, and walks off without its hands.
			m.play(4*time.Second, func(s float64) vr.Body {
				return vr.Body{Head: shifted(standing(0), 5+min(s, 3), 0, 0).Head, Hands: [2]vr.Hand{lost, lost}}
			})
			m.wantNoneClamped()
			m.wantAgreement()
		})
	}
}

func TestGlitchesAreTakenButNotSwept(t *testing.T) {
	m := newMatch(t, lossy)
	m.play(20*time.Second, func(s float64) vr.Body {
		b := swinging(s)
		if math.Mod(s, 1) > 0.98 {
			b.Hands[vr.Right].Pos.Y += 0.6
		}
		if math.Mod(s, 5) > 4.4 && math.Mod(s, 5) < 4.5 {
			b = shifted(b, 0.6, 0, 0)
		}
		return b
	})
	m.wantNoneClamped()
	for i, s := range m.judged[1:] {
		before := m.judged[i]
		if s.Fair() && s.At-before.At < 12*ms && s.Hands[vr.Right].Pos.Dist(before.Hands[vr.Right].Pos) > 0.5 {
			t.Fatalf("the jump into sample %d could score", i+1)
		}
	}
}

func TestFirstFrameMayBeAnywhere(t *testing.T) {
	m := newMatch(t, lossy)
	late, frames := m.Join(), 0
	m.OnFrame(late, func(v *view) {
		b := vr.Rig{Pos: geom.V3(3, 0, -7), Yaw: 2}.Apply(standing(0))
		frames++
		if frames == 1 {
			b = shifted(standing(0), 0, -1.65, 0)
		}
		m.own = v.World.Poses.Track(v.Me, time.Duration(frames)*frame, b)
	})
	m.OnFrame(0, nil)
	m.Run(time.Second)
	s, _ := m.World().Poses.Judged(m.ID(late))
	if s.At == 0 || m.own.Corrections != 0 || s.Head.Pos.Dist(geom.V3(4, 1.65, 0)) > 0.01 ||
		math.Abs(s.Head.Yaw()) > 0.01 {
		t.Fatalf("after %d corrections the sample is %+v", m.own.Corrections, s)
	}
}

func TestRunningLungingAndSnapTurningAtOnceIsHonest(t *testing.T) {
	m, frames := newMatch(t, "rtt=100ms,jitter=30ms,loss=5%"), 0
	m.OnFrame(0, func(v *view) {
		v.World.Poses.Walk(geom.V3(0.8, 0, -0.6).Scale(vr.DefaultWalkSpeed * frame.Seconds()))
		frames++
		if frames%30 == 0 && v.World.Poses.Mine(v.Me).Body.Head.Pos.Z > -1.5 {
			v.World.Poses.Turn(math.Pi)
		}
		m.track(v)
	})
	m.play(10*time.Second, func(s float64) vr.Body { return shifted(swinging(s), 0.2*math.Sin(10*s), 0, 0) })
	m.wantNoneClamped()
	if m.head().X < 23 || m.head().Z < wallZ+0.25 {
		t.Fatalf("sliding along the wall ended at %v", m.head())
	}
}

func TestSnapTurnKeepsTheHeadAndIsNeitherBlendedNorSwept(t *testing.T) {
	m := newMatch(t, lossy)
	head, from := m.head(), tip(m.seen().Body)
	m.View(0).Poses.Turn(math.Pi / 2)
	m.Link(0).DropNextUp(2)
	for range 60 {
		m.Step()
		if m.seen().Head.Yaw() > 0.01 && m.seen().Head.Yaw() < math.Pi/2-0.01 {
			t.Fatalf("the other saw it turned by %.2f", m.seen().Head.Yaw())
		}
	}
	m.wantNoneClamped()
	for _, s := range m.judged {
		if tip(s.Body).Dist(from) > 0.1 {
			if s.Fair() || s.Head.Pos.Dist(head) > 0.002 {
				t.Fatalf("the turn ended in %+v", s)
			}
			return
		}
	}
	t.Fatal("the turn never arrived")
}

func TestRecentringLeavesThePlayerWhereTheyWere(t *testing.T) {
	m := newMatch(t, lossy)
	before := m.own.Body
	m.View(0).Poses.Recentre()
	m.play(time.Second, func(float64) vr.Body { return vr.Standing(geom.V3(2, 0, 3), 1) })
	m.wantNoneClamped()
	if tip(m.own.Body).Dist(tip(before)) > 0.001 {
		t.Fatalf("the player went from %+v to %+v", before, m.own.Body)
	}
}

func TestPlacementMovesTheRigAndIsNoFault(t *testing.T) {
	m := newMatch(t, "rtt=200ms,loss=10%")
	m.play(time.Second, swinging)
	m.World().Poses.Place(m.ID(0), geom.V3(1, 0, -5), 1) // beyond the wall
	for range 90 {
		m.Step()
		if m.seen().Head.Pos.Z < -0.01 && m.seen().Head.Pos.Z > -4.99 {
			t.Fatalf("the other saw the head on its way, at %v", m.seen().Head.Pos)
		}
	}
	m.wantNoneClamped()
	m.wantAgreement()
	if m.head().Dist(geom.V3(1, 1.65, -5)) > 0.01 || math.Abs(m.own.Body.Head.Yaw()-1) > 0.01 {
		t.Fatalf("the head is %+v", m.own.Body.Head)
	}
}

func TestReloadedPageGoesOnFromWhereItsPlayerWas(t *testing.T) {
	m := newMatch(t, lossy)
	key, err := transport.NewKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	var own vr.Own
	open := func(tracker func(seconds float64) vr.Body) int {
		page, frames := m.Dial(newGame(), riposte.ClientConfig{Key: key, Tab: 1}), 0
		m.OnFrame(page, func(v *view) {
			frames++
			own = v.World.Poses.Track(v.Me, time.Duration(frames)*frame, tracker(float64(frames)/90))
		})
		m.Run(4 * time.Second)
		return page
	}
	open(func(s float64) vr.Body { return shifted(standing(0), 0, 0, min(2*s, 4)) })
	before := own.Body.Head.Pos
	s, _ := m.World().Poses.Judged(m.ID(open(swinging)))
	if before.Z < 3.9 || own.Body.Head.Pos.Dist(before) > 0.01 || own.Corrections != 0 || !s.Fair() {
		t.Fatalf("the head was at %v, and now is %+v", before, own)
	}
}

func TestStallsAndClockChangesAreNoFault(t *testing.T) {
	m, skew := newMatch(t, lossy), time.Duration(0)
	since := m.View(0).Poses.Now()
	m.OnFrame(0, func(v *view) {
		now := v.World.Poses.Now()
		seconds := (now - since).Seconds()
		m.own = v.World.Poses.Track(v.Me, now+skew, shifted(swinging(seconds), 3*seconds, 0, 0))
	})
	m.OnFrame(1, func(v *view) { // keeps near
		v.World.Poses.Walk(geom.V3(3*frame.Seconds(), 0, 0))
		standBy(v)
	})
	for _, upset := range []func(){
		func() { m.Stall(200 * ms) },
		func() { m.Freeze(0, time.Second) },
		func() { m.Link(0).DropNextUp(60) },
		func() { m.Link(0).Set("rtt=600ms") },
		func() { m.Link(0).Set(lossy) },
		func() { skew = -30 * time.Second },
		func() { skew = time.Hour },
	} {
		upset()
		m.Run(5 * time.Second)
		m.wantNoneClamped()
		if m.seen().Head.Pos.Dist(m.own.Body.Head.Pos) > 3*0.45 {
			t.Fatalf("the head is at %v, and is seen at %v", m.own.Body.Head.Pos, m.seen().Head.Pos)
		}
	}
}
