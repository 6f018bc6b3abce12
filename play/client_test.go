package play_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// playFor plays for a while, and returns the client's seat, or 0 if it then has no view.
func playFor(t *testing.T, c *client, d time.Duration) riposte.PlayerID {
	t.Helper()
	if err := runBots(t, d, c); err != nil {
		t.Fatal(err)
	}
	if view, _ := c.Frame(testgame.Input{}); view != nil {
		return view.Me
	}
	return 0
}

func setNet(t *testing.T, c *client, text string) {
	t.Helper()
	conditions, err := netsim.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	c.SetNet(conditions)
}

func TestSimulatedConditionsComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, link := pipe(t, "Ann")
		host(t, play.HostConfig{Links: []transport.Link{link}})
		seat := playFor(t, ann, time.Second)

		setNet(t, ann, "rtt=200ms")
		playFor(t, ann, 3*time.Second)
		if (ann.Stats().RTT - 210*time.Millisecond).Abs() > 20*time.Millisecond {
			t.Errorf("with 200 ms added, the round trip is %v", ann.Stats().RTT)
		}
		setNet(t, ann, "loss=100%")
		if playFor(t, ann, 15*time.Second) != 0 || !ann.Resuming() {
			t.Error("with every packet lost, she is not resuming")
		}
		ann.SetNet(netsim.Conditions{})
		if now := playFor(t, ann, 3*time.Second); now != seat || ann.Resuming() || ann.Stats().RTT > 20*time.Millisecond {
			t.Errorf("with the conditions off, she has seat %d for %d, and a round trip of %v", now, seat, ann.Stats().RTT)
		}
	})
}

func TestSuspendKeepsTheSeatThroughSimulatedLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, link := pipe(t, "Ann")
		var notices []riposte.NoticeKind
		m := host(t, play.HostConfig{
			Links:    []transport.Link{link},
			OnNotice: func(n riposte.Notice) { notices = append(notices, n.Kind) },
		})
		setNet(t, ann, "rtt=200ms")
		playFor(t, ann, 2*time.Second)
		if err := ann.Suspend(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
		m.do(func(*authority) {
			if want := []riposte.NoticeKind{riposte.Joined, riposte.Dropped}; !slices.Equal(notices, want) {
				t.Errorf("the notices are %v, want %v", notices, want)
			}
		})
	})
}
