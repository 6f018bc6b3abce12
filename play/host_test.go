package play_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

type (
	authority = riposte.Authority[testgame.World, testgame.Input]
	client    = play.Client[testgame.World, testgame.Input]
)

type match struct {
	*play.Host[testgame.World, testgame.Input]
	t    *testing.T
	stop context.CancelFunc
	done chan error
}

func host(t *testing.T, config play.HostConfig) match {
	t.Helper()
	a, err := riposte.NewAuthority(testgame.New(), riposte.AuthorityConfig{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	m := match{play.NewHost(a, config), t, stop, make(chan error, 1)}
	go func() {
		m.done <- m.Run(ctx)
		close(m.done)
	}()
	t.Cleanup(func() {
		if err := <-m.done; err != nil {
			t.Error(err)
		}
	})
	return m
}

func (m match) do(f func(*authority)) {
	m.t.Helper()
	if err := m.Do(m.t.Context(), f); err != nil {
		m.t.Fatal(err)
	}
}

func (m match) tick() (tick riposte.Tick) {
	m.do(func(a *authority) { tick = a.Tick() })
	return tick
}

// pipe returns a client and the link that its host is to serve.
func pipe(t *testing.T, name string) (*client, transport.Link) {
	t.Helper()
	hostEnd, playerEnd, server := play.Pipe()
	c, err := play.Join(testgame.New(), playerEnd, riposte.ClientConfig{Server: server, Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return c, hostEnd
}

// runBots plays the clients for a while, and returns how each ended.
func runBots(t *testing.T, d time.Duration, clients ...*client) error {
	ctx, stop := context.WithTimeout(t.Context(), d)
	defer stop()
	results := make(chan error)
	for _, c := range clients {
		go func() { results <- c.RunBot(ctx, nil) }()
	}
	var err error
	for range clients {
		err = errors.Join(err, <-results)
	}
	return err
}

func TestPlayersOnSeparateLinksShareAMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, annLink := pipe(t, "Ann")
		bob, bobLink := pipe(t, "Bob")
		var notices []riposte.Notice
		m := host(t, play.HostConfig{
			Links:    []transport.Link{annLink, bobLink},
			OnNotice: func(n riposte.Notice) { notices = append(notices, n) },
		})
		m.do(func(a *authority) { a.World().Host.Edit().Steps = 7 })
		if err := runBots(t, 2*time.Second, ann, bob); err != nil {
			t.Fatal(err)
		}
		view, err := ann.Frame(testgame.Input{})
		if err != nil || view.World.Walkers.Len() != 2 || view.World.Host.Get().Steps != 7 {
			t.Fatalf("Ann sees %+v, %v", view, err)
		}
		for id, walker := range view.World.Walkers.All() {
			if walker.Steps < 60 {
				t.Errorf("player %d took %d steps in two seconds", id, walker.Steps)
			}
		}
		bob.Close()
		time.Sleep(100 * time.Millisecond)
		m.do(func(*authority) {
			if len(notices) != 3 || notices[2].Kind != riposte.Left || notices[2].Name != "Bob" {
				t.Errorf("the notices are %+v, want two joins and Bob leaving", notices)
			}
		})
	})
}

func TestAStoppingHostTellsItsClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, link := pipe(t, "Ann")
		m := host(t, play.HostConfig{Links: []transport.Link{link}})
		time.AfterFunc(time.Second, m.stop)
		err := runBots(t, 1100*time.Millisecond, ann)
		if !errors.Is(err, transport.ErrClosed) || !strings.Contains(err.Error(), "the host closed the match") {
			t.Errorf("Ann ended with %v", err)
		}
		if err := <-m.done; err != nil || link.Flush() == nil {
			t.Errorf("Run returned %v, and its link is in state %v", err, link.Flush())
		}
		if err := m.Do(t.Context(), nil); !errors.Is(err, play.ErrStopped) {
			t.Errorf("Do returned %v", err)
		}
	})
}

func TestAFailedLinkStopsTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link, _, _ := play.Pipe()
		link.Close()
		if err := <-host(t, play.HostConfig{Links: []transport.Link{link}}).done; !errors.Is(err, io.ErrClosedPipe) {
			t.Fatalf("Run returned %v", err)
		}
	})
}

func TestKeepAliveHoldsASeatWithoutFrames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, link := pipe(t, "Ann")
		host(t, play.HostConfig{Links: []transport.Link{link}})
		err := runBots(t, time.Second, ann)
		for range 5 * 60 {
			time.Sleep(time.Second)
			err = errors.Join(err, ann.KeepAlive())
		}
		if err := errors.Join(err, runBots(t, time.Second, ann)); err != nil {
			t.Fatal(err)
		}
		before, _ := ann.Frame(testgame.Input{})
		steps, _ := before.World.Walkers.Get(before.Me)
		if steps.Steps < 60 || steps.Steps > 180 {
			t.Fatalf("two seconds of walking, around five minutes away, made %d steps", steps.Steps)
		}
	})
}

// clockedLink calls a function whenever the host serves it.
type clockedLink struct {
	transport.Link
	served func()
}

func (l clockedLink) Receive(func(transport.Packet)) error {
	l.served()
	return nil
}

func TestACoarseClockStillGivesSixtyTicksASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const step = 15600 * time.Microsecond
		link, _, _ := play.Pipe()
		oversleep := func() { time.Sleep(time.Until(time.Now().Truncate(step).Add(step))) }
		m := host(t, play.HostConfig{Links: []transport.Link{clockedLink{link, oversleep}}})
		time.Sleep(time.Second)
		first := m.tick()
		time.Sleep(time.Minute)
		if ticks := m.tick() - first; ticks < 3599 || ticks > 3601 {
			t.Fatalf("%d ticks in a minute", ticks)
		}
	})
}

func TestLinksAreServedOnceATickUnlessHurried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link, _, _ := play.Pipe()
		served, hurry := 0, false
		m := host(t, play.HostConfig{
			Links: []transport.Link{clockedLink{link, func() { served++ }}},
			Hurry: func() bool { return hurry },
		})
		for _, want := range []int{60, 540} {
			time.Sleep(time.Second)
			m.do(func(*authority) {
				if served < want-10 || served > want+10 {
					t.Errorf("hurry %v: served %d times in a second, want about %d", hurry, served, want)
				}
				served, hurry = 0, true
			})
		}
	})
}
