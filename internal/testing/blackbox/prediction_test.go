package blackbox

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

// everyPace runs a test on links with delay alone, and on screens slower and faster than the ticks.
func everyPace(t *testing.T, test func(t *testing.T, options ...ripostetest.Option)) {
	for _, rtt := range []string{"0ms", "37ms", "150ms", "900ms"} {
		for _, fps := range []float64{24, 59.94, 60, 144} {
			t.Run(fmt.Sprintf("rtt=%s,fps=%g", rtt, fps), func(t *testing.T) {
				test(t, ripostetest.Net("rtt="+rtt), ripostetest.FrameRate(fps))
			})
		}
	}
}

func TestKeyPressShowsInTheVeryNextFrame(t *testing.T) {
	everyPace(t, func(t *testing.T, options ...ripostetest.Option) {
		m := ripostetest.NewMatch(t, newGame(), options...)
		frames, presses, before := 0, 0, 0.0
		m.OnFrame(0, func(v *view) {
			me, _ := v.World.Runners.Get(v.Me)
			frames++
			switch frames % 23 {
			case 22:
				before = me.Pos.X
				m.SetInput(0, right)
			case 0:
				presses++
				if me.Pos.X <= before {
					t.Errorf("press %d left the runner at %v", presses, me.Pos.X)
				}
				m.SetInput(0, input{})
			}
		})
		m.RunUntil(time.Minute, func() bool { return presses == 20 })
	})
}

func TestLonePlayerIsNeverCorrected(t *testing.T) {
	everyPace(t, func(t *testing.T, options ...ripostetest.Option) {
		m := ripostetest.NewMatch(t, newGame(), append(options, ripostetest.Bots(),
			ripostetest.Setup(func(w *world) error { w.Door.Edit().DartsFlyOn = 25; return nil }))...)
		m.Run(30 * time.Second)
		if s := m.Client(0).Stats(); s.Corrections != 0 || s.Snapshots < 850 {
			t.Fatalf("%d of %d snapshots corrected the player", s.Corrections, s.Snapshots)
		}
	})
}

func TestCorrectionFadesUnlessItIsATeleport(t *testing.T) {
	largestStep := func(shove func(*runner)) (largest float64) {
		m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=100ms"))
		shove(m.World().Runners.Edit(m.ID(0)))
		for range 90 {
			before := runnerOf(t, m, 0, 0).Pos.X
			m.Step()
			largest = max(largest, math.Abs(runnerOf(t, m, 0, 0).Pos.X-before))
		}
		if x, s := runnerOf(t, m, 0, 0).Pos.X, m.Client(0).Stats(); x != 100 || s.Corrections != 1 {
			t.Errorf("the runner ended at %v after %d corrections", x, s.Corrections)
		}
		return largest
	}
	if step := largestStep(func(r *runner) { r.Pos.X = 100 }); step > 20 {
		t.Errorf("a shove of 100 moved the view %v in one frame", step)
	}
	if step := largestStep(func(r *runner) { r.Pos.X, r.Life = 100, 1 }); step != 100 {
		t.Errorf("a teleport of 100 moved the view at most %v in a frame", step)
	}
}

func TestPredictedSpawnAppearsAtOnceAndKeepsItsID(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(2), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *world) error { w.Door.Edit().DartsFlyOn = 100; return nil }))
	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	m.Step()
	var id riposte.ID
	for id = range m.View(0).Darts.All() {
		break
	}
	if id == 0 || m.World().Darts.Len() != 0 {
		t.Fatal("the dart should be on the thrower's screen before the authority has it")
	}
	for range 60 {
		m.Step()
		if m.View(0).Darts.Len() != 1 || m.View(0).Darts.Owner(id) != m.ID(0) {
			t.Fatalf("the thrower sees %d darts", m.View(0).Darts.Len())
		}
	}
	if m.World().Darts.Owner(id) != m.ID(0) || m.View(1).Darts.Owner(id) != m.ID(0) {
		t.Error("the authority and the other player should know the dart by the predicted id")
	}
}

func TestSpawnThatTheAuthorityNeverHeardOfIsTakenBack(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *world) error { w.Door.Edit().DartsFlyOn = 1000; return nil }))
	m.Run(time.Second)
	m.Link(0).DropNextUp(20)
	press(m, 0, input{Throw: true})
	m.RunUntil(time.Second, func() bool { return m.View(0).Darts.Len() == 1 })
	m.RunUntil(time.Second, func() bool { return m.View(0).Darts.Len() == 0 })
}

func TestPredictedDartThatLandsBeforeItIsConfirmedLandsOnce(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(2), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *world) error { w.Door.Edit().DartsFlyOn = 3; return nil }))
	var impacts [2][]number
	var appearances [2]int
	for i := range 2 {
		had := 0
		m.OnFrame(i, func(v *view) {
			for _, n := range v.World.Impacts.All() {
				impacts[i] = append(impacts[i], n)
			}
			appearances[i] += max(v.World.Darts.Len()-had, 0)
			had = v.World.Darts.Len()
		})
	}
	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	m.Run(100 * time.Millisecond)
	if len(impacts[0]) != 1 {
		t.Fatal("the thrower should see the impact before a round trip has passed")
	}
	m.Run(2 * time.Second)
	if len(impacts[0]) != 1 || len(impacts[1]) != 1 || appearances != [2]int{1, 1} {
		t.Fatalf("the players saw impacts %v and darts %v", impacts, appearances)
	}
	if impacts[0][0].Private != 7 || impacts[1][0].Private != 0 {
		t.Errorf("only the thrower should get the owner's field: %v", impacts)
	}
}

func TestTapBetweenTicksIsKept(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.FrameRate(500), ripostetest.Net("rtt=60ms"))
	frames, taps := 0, 0
	m.OnFrame(0, func(*view) {
		frames++
		tap := frames%53 == 0 && taps < 20
		m.SetInput(0, input{Hold: tap, Throw: tap})
		if tap {
			taps++
		}
	})
	m.Run(3 * time.Second)
	if r, _ := m.World().Runners.Get(m.ID(0)); r.Held != 20 || r.Throws != 20 {
		t.Fatalf("20 taps of 2 ms counted as %d held ticks and %d presses", r.Held, r.Throws)
	}
}

func TestMissingInputsRepeatWhatIsHeldForAWhileAndNeverAPress(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	m.SetInput(0, input{Hold: true, Throw: true})
	m.Run(time.Second)
	m.Freeze(0, 5*time.Second)
	m.Run(3 * time.Second)
	if r, _ := m.World().Runners.Get(m.ID(0)); r.Held != r.Throws+15 {
		t.Fatalf("%d inputs counted as %d held ticks, want 15 more", r.Throws, r.Held)
	}
}

func TestInputsCountAgainAfterAFreeze(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=150ms"))
	m.SetInput(0, input{Hold: true})
	m.Freeze(0, 5*time.Second)
	m.Run(6 * time.Second)
	before, _ := m.World().Runners.Get(m.ID(0))
	for range 60 {
		m.Step()
	}
	if after, _ := m.World().Runners.Get(m.ID(0)); after.Held != before.Held+60 {
		t.Fatalf("%d of 60 inputs counted", after.Held-before.Held)
	}
}

func TestBuffersFollowTheLink(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Bots())
	behind := func(net string) (lag time.Duration) {
		m.Link(0).Set(net)
		m.Run(15 * time.Second)
		before := m.Client(0).Stats()
		m.Run(20 * time.Second)
		s := m.Client(0).Stats()
		if s.Corrections-before.Corrections > 12 || s.StalledFrames-before.StalledFrames > 24 {
			t.Errorf("%s: %d corrections and %d stalled frames in 20 s",
				net, s.Corrections-before.Corrections, s.StalledFrames-before.StalledFrames)
		}
		return s.InputLead + s.ViewDelay
	}
	calm, rough, calmAgain := behind("rtt=100ms"), behind("rtt=100ms,jitter=40ms,loss=5%"), behind("rtt=100ms")
	if calm > 190*time.Millisecond || rough < calm+60*time.Millisecond || (calmAgain-calm).Abs() > 20*time.Millisecond {
		t.Fatalf("the player is %v behind, %v on a rough link, and %v once it is calm again", calm, rough, calmAgain)
	}
}
