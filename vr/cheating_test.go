package vr_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

func longArm(seconds float64) vr.Body {
	b := swinging(seconds)
	b.Hands[vr.Right].Pos = b.Head.Pos.Add(geom.V3(3, 0, 0))
	return b
}

func TestCheatsAreClampedWithin100msOfArriving(t *testing.T) {
	for _, c := range []struct {
		name    string
		fault   vr.Faults
		begins  time.Duration
		tracker func(seconds float64) vr.Body
		within  func(b vr.Body, seconds float64) bool
	}{
		{"a 3 m arm", vr.LongArm, 0, longArm,
			func(b vr.Body, _ float64) bool { return b.Hands[vr.Right].Pos.Dist(b.Head.Pos) < 1.31 }},
		{"a 2 m jump", vr.FastHead, 0, func(s float64) vr.Body { return shifted(swinging(s), 2, 0, 0) },
			func(b vr.Body, _ float64) bool { return b.Head.Pos.X < 0.01 }},
		{"triple speed", vr.FastHead, 0, func(s float64) vr.Body { return shifted(swinging(s), 9*s, 0, 0) },
			func(b vr.Body, s float64) bool { return b.Head.Pos.X < 4*s+0.5 }},
		{"a head through a wall", vr.HeadInWall, 1450 * ms,
			func(s float64) vr.Body { return shifted(swinging(s), 0, 0, -2*s) },
			func(b vr.Body, _ float64) bool { return b.Head.Pos.Z > wallZ+0.09 }},
		{"a hand everywhere at once", vr.FastHand, 0, func(s float64) vr.Body {
			b := standing(0)
			b.Hands[vr.Right].Pos.X = math.Copysign(0.9, math.Cos(90*math.Pi*s))
			return b
		}, func(vr.Body, float64) bool { return true }},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMatch(t, clean)
			arrival := m.Now().Add(c.begins + 50*ms) // the soonest that it could
			m.play(c.begins+600*ms, c.tracker)
			first := slices.IndexFunc(m.judged, func(s judged) bool { return s.Faults&c.fault != 0 })
			if first < 0 || m.judged[first].heard.Sub(arrival) > 100*ms {
				t.Fatalf("it was not caught in time: sample %d of %d", first, len(m.judged))
			}
			t.Logf("caught after %v", m.judged[first].heard.Sub(arrival))
			for i, s := range m.judged {
				if !c.within(s.Body, (s.At - m.since).Seconds()) {
					t.Fatalf("sample %d was taken as %+v", i, s.Body)
				}
				if i >= first && s.Fair() && (c.name != "a 2 m jump" || s.At-m.judged[first].At < 200*ms) {
					t.Fatalf("sample %d could score", i)
				}
			}
			if m.own.Faults&c.fault == 0 && m.own.Corrections == 0 {
				t.Fatal("its owner was not told")
			}
		})
	}
}

func TestLargeCorrectionIsOneBlinkAndIsMadeOnce(t *testing.T) {
	m := newMatch(t, "rtt=200ms,jitter=20ms,loss=10%")
	blinks, blink := 0, 0.0
	m.OnFrame(0, func(v *view) {
		m.track(v)
		if m.own.Blink > blink {
			blinks++
		}
		blink = m.own.Blink
	})
	m.play(2*time.Second, func(s float64) vr.Body { return shifted(swinging(s), 2, 0, 0) })
	m.wantAgreement()
	if blinks != 1 || math.Abs(m.head().X) > 0.01 || m.offences != 0 {
		t.Fatalf("%d blinks left the head at %v, with offences %q", blinks, m.head(), m.offences)
	}
}

func TestWalkingIntoAWallPushesTheRigBackGently(t *testing.T) {
	m := newMatch(t, lossy)
	rig := m.own.Rig
	m.OnFrame(0, func(v *view) {
		m.track(v)
		if m.own.Blink > 0 || m.own.Rig.Pos.Dist(rig.Pos) > 1.001*frame.Seconds() || m.own.Rig.Yaw != rig.Yaw {
			t.Fatalf("the rig went from %v to %v in a frame", rig, m.own.Rig)
		}
		rig = m.own.Rig
	})
	m.play(6*time.Second, func(s float64) vr.Body { return shifted(standing(0), 0, 0, -min(s, 4)) })
	m.wantAgreement()
	if math.Abs(m.head().Z-wallZ-0.1) > 0.03 || m.offences != 0 {
		t.Fatalf("the head is at %v, with offences %q", m.head(), m.offences)
	}
}

func TestHandStopsAtAWallAndIsNoOffence(t *testing.T) {
	m := newMatch(t, clean)
	m.play(6*time.Second, func(s float64) vr.Body { return shifted(standing(0), 0, 0, -min(2*s, 2.8)) })
	last := m.judged[len(m.judged)-1]
	m.wantNoneClamped()
	if last.Faults != vr.HandInWall || last.Hands[vr.Right].Pos.Z < wallZ {
		t.Fatalf("the hand is at %v, with faults %q", last.Hands[vr.Right].Pos, last.Faults)
	}
}

func TestFastClockBuysNoSpeed(t *testing.T) {
	m := newMatch(t, clean)
	since := m.View(0).Poses.Now()
	m.OnFrame(0, func(v *view) {
		claimed := 3 * (v.World.Poses.Now() - since)
		v.World.Poses.Submit(v.Me, since+claimed, shifted(standing(0), 3*claimed.Seconds(), 0, 0))
	})
	m.Run(5 * time.Second)
	if m.head().X > 4*5+2 || m.offences&vr.FastHead == 0 {
		t.Fatalf("it went %.1f m in 5 s, with offences %q", m.head().X, m.offences)
	}
}

func TestFirstSignalBuysNoMoreTimeThanHasPassed(t *testing.T) {
	m := newMatch(t, clean)
	m.OnFrame(0, func(*view) {})
	m.World().Poses.Place(m.ID(0), geom.Vec3{}, 0)
	m.Run(300 * ms)
	m.View(0).Poses.SendHistory(m.ID(0), func(s float64) vr.Body { return shifted(standing(0), 3*s, 0, 0) })
	m.judged = nil
	m.Run(200 * ms)
	if len(m.judged) == 0 || m.head().X > 3 {
		t.Fatalf("%d samples took it %.1f m in half a second", len(m.judged), m.head().X)
	}
}

func TestStreamThatIsRunningCannotBeRenewed(t *testing.T) {
	m := newMatch(t, clean)
	m.play(time.Second, swinging)
	before := m.own.Placements
	if err := m.View(0).Poses.Renew(m.ID(0)); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	if m.own.Placements != before {
		t.Fatal("it was given a new stream, and so a new clock")
	}
}

func TestSpeedThatPassesForALungeCannotBeKeptUp(t *testing.T) {
	m := newMatch(t, clean)
	m.play(10*time.Second, func(s float64) vr.Body { return shifted(standing(0), 5.8*s, 0, 0) })
	if m.head().X > 4*10+2.5 {
		t.Fatalf("it went %.1f m in 10 s", m.head().X)
	}
}

func TestOnlyPersistentOffendersAreReported(t *testing.T) {
	m := newMatch(t, lossy)
	m.play(2*time.Second, longArm)
	m.play(11*time.Second, standing)
	m.play(2*time.Second, longArm)
	if m.offences != 0 {
		t.Fatalf("two lapses far apart were reported as %q", m.offences)
	}
	m.play(1500*ms, longArm)
	if m.offences&vr.LongArm == 0 {
		t.Fatalf("the offences are %q", m.offences)
	}
}

func TestClientThatIgnoresCorrectionsIsWalkedToWhereItIs(t *testing.T) {
	m := newMatch(t, clean)
	m.OnFrame(0, func(v *view) { v.World.Poses.Submit(v.Me, v.World.Poses.Now(), shifted(standing(0), 0, 0, 2)) })
	m.Run(3 * time.Second)
	own, last := m.View(0).Poses.Mine(m.ID(0)), m.judged[len(m.judged)-1]
	if last.Clamped || last.Head.Pos.Z != 2 || own.Corrections == 0 {
		t.Fatalf("after %d corrections the sample is %+v", own.Corrections, last)
	}
}

func TestRandomSignalsHarmNobody(t *testing.T) {
	m := newMatch(t, clean)
	chance := rand.NewChaCha8([32]byte{})
	m.OnFrame(0, func(v *view) {
		data := make([]byte, 1+chance.Uint64()%120)
		_, _ = chance.Read(data)
		data[0] = data[0]&0xc3 | 0x0c // the placement in force
		if err := v.World.Poses.SendRaw(data); err != nil {
			t.Fatal(err)
		}
	})
	m.Run(10 * time.Second)
	if head := m.seen().Head.Pos; !(head.Len() < 50) || m.Frame(1) == nil {
		t.Fatalf("the other player sees the head at %v", head)
	}
}
