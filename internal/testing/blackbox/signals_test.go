package blackbox

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

// radio is what another package would offer: a struct of parts, none of them exported.
type radio struct {
	line  riposte.Signals
	heard riposte.Scratch[[]heardSignal]
}

type heardSignal struct {
	from riposte.PlayerID
	text string
	at   time.Duration
}

type dial struct{ N int }

func (d *dial) Describe(f *riposte.Fields) { riposte.Int(f, &d.N, 0, 1000) }

type radioWorld struct {
	Radio   radio
	Players riposte.PerPlayer[dial]
}

func radioGame() *riposte.Game[radioWorld, struct{}] {
	return &riposte.Game[radioWorld, struct{}]{
		Name: "radio", Version: "1",
		Configure: func(w *radioWorld) {
			keep := func(s riposte.Signal) {
				*w.Radio.heard.Get() = append(*w.Radio.heard.Get(), heardSignal{s.From, string(s.Data), s.At})
			}
			w.Radio.line.Configure(riposte.SignalConfig{Rate: 2000, OnClient: keep, OnAuthority: func(s riposte.Signal) {
				keep(s)
				for id := range w.Players.All() {
					if id != s.From {
						w.Radio.line.SendTo(id, s.From, s.Data)
					}
				}
			}})
		},
	}
}

func TestSignalIsRelayedWithoutWaitingInAnyBuffer(t *testing.T) {
	m := ripostetest.NewMatch(t, radioGame(), ripostetest.Players(2), ripostetest.Net("rtt=100ms"))
	m.Run(time.Second)
	listener := &m.View(1).Radio
	sent := listener.line.Now()
	m.Hide(1, time.Second)
	if err := m.View(0).Radio.line.Send([]byte("hello")); err != nil {
		t.Fatal(err)
	}
	m.Run(900 * time.Millisecond)
	heard := *listener.heard.Get()
	if len(heard) != 1 || heard[0].from != m.ID(0) || heard[0].text != "hello" {
		t.Fatalf("heard %v", heard)
	}
	if took := heard[0].at - sent; took < 100*time.Millisecond || took > 135*time.Millisecond {
		t.Fatalf("it took %v over two links of 50 ms", took)
	}
}

func TestSignalsPastTheRateAreDropped(t *testing.T) {
	m := ripostetest.NewMatch(t, radioGame())
	for range 120 {
		if err := m.View(0).Radio.line.Send(make([]byte, 84)); err != nil {
			t.Fatal(err)
		}
		m.Step()
	}
	if n := len(*m.World().Radio.heard.Get()); n < 55 || n > 60 { // a burst of 20, and 20 a second
		t.Fatalf("the authority took %d signals", n)
	}
	if err := m.View(0).Radio.line.Send(make([]byte, riposte.MaxSignal+1)); err == nil {
		t.Fatal("an oversized signal was sent")
	}
	if m.Frame(0) == nil {
		t.Fatal("the sender lost their seat")
	}
}

func TestBotSendsSignalsLikeAPerson(t *testing.T) {
	g := radioGame()
	g.Bot = func(v *riposte.View[radioWorld]) struct{} {
		if err := v.World.Radio.line.Send([]byte("beep")); err != nil {
			t.Error(err)
		}
		return struct{}{}
	}
	m := ripostetest.NewMatch(t, g)
	bot, err := m.Authority().AddBot("bot")
	if err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	if heard := *m.View(0).Radio.heard.Get(); len(heard) < 55 || heard[0].from != bot {
		t.Fatalf("heard %v", heard)
	}
}

func TestLowerInputRateSendsFewerPacketsAndLosesNoInput(t *testing.T) {
	g, taken := &riposte.Game[radioWorld, dial]{Name: "batch", Version: "1", InputRate: 20}, 0
	g.Predict = func(p *riposte.Prediction[radioWorld], in dial) { *p.World.Players.Edit(p.Player) = in }
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms,jitter=10ms"))
	m.Run(5 * time.Second)
	before, last := m.Client(0).Stats(), 0
	for n := range 300 {
		m.SetInput(0, dial{N: n + 1})
		m.Step()
		if row, _ := m.World().Players.Get(m.ID(0)); row.N != last {
			taken, last = taken+1, row.N
		}
	}
	if packets := m.Client(0).Stats().PacketsSent - before.PacketsSent; packets > 110 || taken < 280 {
		t.Fatalf("%d packets in 5 s carried %d inputs in time", packets, taken)
	}
}
