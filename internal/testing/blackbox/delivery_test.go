package blackbox

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
)

func upTo(n int) (all []int) {
	for i := range n {
		all = append(all, i)
	}
	return all
}

// said collects the commands that the rules take.
func said(g *game) *[]int {
	var taken []int
	g.Step = func(s *sim) {
		for _, n := range s.World.Say.All() {
			taken = append(taken, n.N)
		}
	}
	return &taken
}

func say(t *testing.T, m *match, player, n int) {
	t.Helper()
	if err := m.View(player).Say.Send(number{N: n}); err != nil {
		t.Fatal(err)
	}
}

func setTerrain(t *testing.T, w *world, data string) {
	t.Helper()
	if err := w.Terrain.Set([]byte(data)); err != nil {
		t.Fatal(err)
	}
}

func TestFloodOfCommandsIsSlowedAndThenRefusedAtTheCall(t *testing.T) {
	g := newGame()
	taken := said(g)
	m := ripostetest.NewMatch(t, g)
	for n := range 1024 {
		say(t, m, 0, n)
	}
	if err := m.View(0).Say.Send(number{}); !errors.Is(err, transport.ErrBusy) {
		t.Errorf("one more gave %v", err)
	}
	m.Run(time.Second)
	if n := len(*taken); n < 256 || n > 256+120 {
		t.Errorf("the rules took %d in a second", n)
	}
	m.Client(0).Close() // what was accepted still counts
	m.Run(7 * time.Second)
	if !slices.Equal(*taken, upTo(1024)) || m.World().Runners.Len() != 0 {
		t.Errorf("the rules took %d, and have %d players", len(*taken), m.World().Runners.Len())
	}
}

func TestCommandsWaitOutAPauseAndAResume(t *testing.T) {
	g := newGame()
	taken := said(g)
	m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
	stale := m.View(0)
	m.Authority().SetPaused(true)
	say(t, m, 0, 0)
	m.Run(time.Second)
	m.Authority().SetPaused(false)
	m.Cut(0, 15*time.Second)
	say(t, m, 0, 1)
	m.RunUntil(12*time.Second, m.Client(0).Resuming)
	if err := stale.Say.Send(number{N: 2}); err != nil {
		t.Fatal(err)
	}
	m.Run(10 * time.Second)
	if !slices.Equal(*taken, upTo(3)) {
		t.Errorf("the rules took %v", *taken)
	}
}

func TestCommandsBelongToTheirLevelUnlessTheyAreKept(t *testing.T) {
	for _, kept := range []bool{false, true} {
		g := newGame()
		if kept {
			g.Configure = func(w *world) { w.Say.KeepAcrossLevels() }
		}
		taken, dropped, sent := said(g), 0, 0
		read := g.Step
		g.Step = func(s *sim) {
			if s.Tick == 100 {
				setTerrain(t, s.World, "next") // with this tick's commands unread
			}
			read(s)
			for _, n := range s.World.Say.All() {
				if !kept && n.Private != len(s.World.Terrain.Get().Data) {
					t.Errorf("tick %d took a command of another level", s.Tick)
				}
			}
		}
		m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms"))
		m.OnFrame(0, func(v *view) {
			dropped += v.DroppedCommands
			if sent < 200 && v.World.Say.Send(number{N: sent, Private: len(v.World.Terrain.Get().Data)}) == nil {
				sent++
			}
		})
		m.Run(5 * time.Second)
		if len(*taken)+dropped != 200 || (dropped == 0) != kept || !slices.IsSorted(*taken) {
			t.Errorf("kept %v: the rules took %d, and %d were said to be dropped", kept, len(*taken), dropped)
		}
	}
}

func TestLastEventsReachAPlayerWhoseMatchEnds(t *testing.T) {
	for name, end := range map[string]func(*match){
		"kicked": func(m *match) { m.Authority().Kick(m.ID(0), "rude") },
		"closed": func(m *match) { m.Authority().Close("bed time") },
	} {
		m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet))
		heard := hear(m, 0)
		m.World().Heard.Emit(number{N: 0})
		m.Step()
		m.World().Heard.EmitTo(m.ID(0), number{N: 1})
		end(m)
		m.Run(2 * time.Second)
		if !slices.Equal(*heard, upTo(2)) || m.Client(0).Err() == nil || m.Frame(0) != nil {
			t.Errorf("%s: heard %v, and the error is %v", name, *heard, m.Client(0).Err())
		}
	}
}

func TestReloadedPageGetsTheEventsThatItsLastSelfDidNot(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=60ms"))
	config := riposte.ClientConfig{Key: newKey(t), Tab: 1}
	first := visit(m, newGame(), config)
	before := hear(m, first)
	m.World().Heard.Emit(number{N: 0})
	m.RunUntil(time.Second, func() bool { return len(*before) == 1 })
	m.Client(first).Suspend()
	m.Run(time.Second)
	m.World().Heard.Emit(number{N: 1})
	after := hear(m, m.Dial(newGame(), config))
	m.Run(2 * time.Second)
	if !slices.Equal(*after, []int{1}) {
		t.Errorf("it heard %v", *after)
	}
}

func torrent(perTick, ticks int) *game {
	g, emitted := newGame(), 0
	g.Step = func(s *sim) {
		for n := 0; n < perTick && s.Tick > 60 && emitted < perTick*ticks; n++ {
			s.World.Heard.Emit(number{N: emitted})
			emitted++
		}
	}
	return g
}

func TestAThousandEventsATickAllArrive(t *testing.T) {
	m := ripostetest.NewMatch(t, torrent(1000, 180), ripostetest.Net("rtt=40ms,loss=2%"), ripostetest.Audit(nil))
	heard := hear(m, 0)
	m.Run(20 * time.Second)
	if !slices.Equal(*heard, upTo(180_000)) {
		t.Errorf("%d arrived", len(*heard))
	}
}

func TestPlayerWhoFallsTooFarBehindIsToldAndPlaysOn(t *testing.T) {
	var reported []error
	m := ripostetest.NewMatch(t, torrent(4000, 120), ripostetest.Net("rtt=40ms,rate=2mbit"), ripostetest.Audit(nil),
		ripostetest.Config(riposte.AuthorityConfig{Report: func(err error) { reported = append(reported, err) }}))
	last, gaps, told := -1, 0, 0
	m.OnFrame(0, func(v *view) {
		if v.MissedEvents {
			told++
		}
		for _, n := range v.World.Heard.All() {
			if n.N != last+1 {
				gaps++
			}
			last = n.N
		}
	})
	m.Run(30 * time.Second)
	if last != 4000*120-1 || gaps == 0 || told < gaps {
		t.Errorf("the last event was %d, after %d gaps, of which the view was told %d times", last, gaps, told)
	}
	if !slices.ContainsFunc(reported, func(err error) bool { return strings.Contains(err.Error(), "events behind") }) {
		t.Errorf("the game was told %v", reported)
	}
}

func TestWrongPredictionIsCancelledAndARightOneConfirmed(t *testing.T) {
	g := newGame()
	g.Predict = func(p *prediction, in input) {
		if in.Throw && !p.World.Door.Get().Open {
			p.World.Impacts.Emit(number{N: int(in.Move.X)})
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=150ms"))
	var fired, confirmed, cancelled []int
	m.OnFrame(0, func(v *view) {
		for _, n := range v.World.Impacts.All() {
			fired = append(fired, n.N)
		}
		for _, n := range v.World.Impacts.Confirmed() {
			confirmed = append(confirmed, n.N)
		}
		for _, n := range v.World.Impacts.Cancelled() {
			cancelled = append(cancelled, n.N)
		}
	})
	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	m.Run(time.Second)
	m.World().Door.Edit().Open = true
	press(m, 0, input{Throw: true, Move: right.Move})
	m.Run(2 * time.Second)
	if !slices.Equal(fired, upTo(2)) || !slices.Equal(confirmed, []int{0}) || !slices.Equal(cancelled, []int{1}) {
		t.Errorf("fired %v, confirmed %v, cancelled %v", fired, confirmed, cancelled)
	}
}

func TestPredictedEventThatACorrectionMovesFiresOnce(t *testing.T) {
	for _, net := range []string{"rtt=20ms", "rtt=150ms"} {
		g := newGame()
		g.Predict = func(p *prediction, _ input) {
			if me := p.World.Runners.Edit(p.Player); me.Held > 0 {
				me.Held--
				if me.Held == 0 {
					p.World.Heard.Emit(number{})
				}
			}
		}
		m := ripostetest.NewMatch(t, g, ripostetest.Net(net))
		heard := hear(m, 0)
		for fall := range 60 {
			m.World().Runners.Edit(m.ID(0)).Held = 40
			m.Run(time.Duration(20+fall%20) * time.Second / 60)
			if me := m.World().Runners.Edit(m.ID(0)); me.Held > 0 {
				me.Held = max(me.Held+[]int{-9, 4, 20}[fall/20], 1)
			}
			m.Run(2 * time.Second)
			if len(*heard) != fall+1 {
				t.Fatalf("%s: after %d falls, %d were heard", net, fall+1, len(*heard))
			}
		}
	}
}

func TestLatePressCountsOnceWithinASecondAndNeverAfter(t *testing.T) {
	for outage, want := range map[time.Duration]int{100 * time.Millisecond: 1, 900 * time.Millisecond: 1, 2 * time.Second: 0} {
		m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=80ms"))
		m.Run(2 * time.Second)
		m.Cut(0, outage)
		press(m, 0, input{Throw: true})
		m.Run(5 * time.Second)
		if got := trueRunner(m, 0).Throws; got != want {
			t.Errorf("a press at the start of an outage of %v counted %d times", outage, got)
		}
	}
}

func TestTwoPressesWithinOneTickBothCount(t *testing.T) {
	g := newGame()
	g.TickRate = 10
	m := ripostetest.NewMatch(t, g, ripostetest.FrameRate(144))
	m.Run(2 * time.Second)
	frames := 0
	m.OnFrame(0, func(*view) {
		frames++
		m.SetInput(0, input{Throw: frames < 10 && frames%2 == 1})
	})
	m.Run(2 * time.Second)
	if got := trueRunner(m, 0).Throws; got != 5 {
		t.Errorf("5 presses counted %d times", got)
	}
}

func TestHeldControlsWorkAgainSoonAfterThePingRises(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=30ms"))
	m.Run(5 * time.Second)
	m.Link(0).Set("rtt=400ms")
	m.Run(1200 * time.Millisecond)
	before, _ := m.Authority().PlayerStats(m.ID(0))
	m.Run(2 * time.Second)
	if after, _ := m.Authority().PlayerStats(m.ID(0)); after.MissedInputs != before.MissedInputs {
		t.Errorf("%d more inputs were missed", after.MissedInputs-before.MissedInputs)
	}
}

func TestDownloadsShareOneCopyOfTheLevel(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(16), ripostetest.Net("rtt=60ms,down.rate=1mbit"))
	setTerrain(t, m.World(), strings.Repeat("x", 16<<20))
	before := liveHeap()
	m.Run(2 * time.Second)
	if grown := liveHeap() - before; grown > 32<<20 {
		t.Errorf("16 downloads take %d MiB", grown>>20)
	}
	runtime.KeepAlive(m)
	setTerrain(t, m.World(), "small")
	m.RunUntil(5*time.Second, func() bool { return m.Frame(15) != nil })
}

func TestRefusalAsASpectatorLeavesTheSeatConnected(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	config := riposte.ClientConfig{Key: newKey(t), Tab: 1}
	player := visit(m, newGame(), config)
	config.Spectator = true
	mustBeOut(t, m, visit(m, newGame(), config), "no spectators")
	m.Run(time.Second)
	if p, _ := m.Frame(0).Player(m.ID(player)); p.Away || m.Client(player).Err() != nil {
		t.Errorf("the player is %+v, with the error %v", p, m.Client(player).Err())
	}
}

func TestLongestGapCountsTheOneThatIsStillOpen(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	m.Cut(0, time.Minute)
	m.Run(3 * time.Second)
	if gap := m.Client(0).Stats().LongestGap; gap < 2900*time.Millisecond {
		t.Errorf("it is %v", gap)
	}
}

func TestPressKeepsTheControlsThatItWasMadeWith(t *testing.T) {
	g, moves := newGame(), []float64(nil)
	g.TickRate = 10
	g.Step = func(s *sim) {
		for id := range s.World.Runners.All() {
			if in := s.Input(id); in.Throw {
				moves = append(moves, in.Move.X)
			}
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.FrameRate(60))
	m.Run(time.Second)
	frame := 0
	m.OnFrame(0, func(*view) {
		frame++
		m.SetInput(0, input{Move: geom.V2(float64(min(frame, 8))/8, 0), Throw: frame == 1 || frame == 3})
	})
	m.Run(time.Second)
	if !slices.Equal(moves, []float64{1.0 / 8, 3.0 / 8}) {
		t.Errorf("the throws were made with %v", moves)
	}
}

func TestAThousandPredictedEventsOfOneTickEachFireOnce(t *testing.T) {
	g := newGame()
	g.Predict = func(p *prediction, in input) {
		for n := 0; in.Throw && n < 1000; n++ {
			p.World.Heard.Emit(number{N: n})
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
	heard := hear(m, 0)
	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	m.Run(3 * time.Second)
	if !slices.Equal(*heard, upTo(1000)) {
		t.Errorf("%d fired", len(*heard))
	}
}
