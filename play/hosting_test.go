package play_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

func hostAndJoin(t *testing.T, config riposte.ClientConfig, links ...transport.Link) (match, *client, error) {
	t.Helper()
	a, err := riposte.NewAuthority(testgame.New(), riposte.AuthorityConfig{})
	if err != nil {
		t.Fatal(err)
	}
	h := play.NewHost(a, play.HostConfig{Links: links})
	own, err := h.RunAndJoin(testgame.New(), config)
	return match{Host: h, t: t}, own, err
}

func TestMatchEndsWhenItsHostingPlayerCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bob, link := pipe(t, "Bob")
		m, ann, err := hostAndJoin(t, riposte.ClientConfig{}, link)
		if err != nil {
			t.Fatal(err)
		}
		if err := runBots(t, time.Second, ann, bob); err != nil {
			t.Fatal(err)
		}
		if view, err := ann.Frame(testgame.Input{}); err != nil || view.World.Walkers.Len() != 2 {
			t.Fatalf("Ann sees %+v, %v", view, err)
		}
		if err := ann.Close(); err != nil {
			t.Error(err)
		}
		if err := m.Do(t.Context(), func(*authority) {}); !errors.Is(err, play.ErrStopped) {
			t.Errorf("after Close, Do returned %v", err)
		}
		if err := runBots(t, time.Second, bob); !errors.Is(err, transport.ErrClosed) {
			t.Errorf("Bob's match ended with %v, not the host's goodbye", err)
		}
	})
}

func TestHostingPlayerIsGivenThePanicOfTheRules(t *testing.T) {
	for _, after := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			m, ann, err := hostAndJoin(t, riposte.ClientConfig{})
			if err != nil {
				t.Fatal(err)
			}
			defer ann.Close()
			if err := runBots(t, after, ann); err != nil {
				t.Fatal(err)
			}
			m.do(func(a *authority) { a.OnTick(func() { panic("no such monster") }) })
			err = runBots(t, time.Second, ann)
			if !errors.Is(err, play.ErrPanic) || !strings.HasPrefix(err.Error(), "panic: no such monster\n") {
				t.Errorf("a panic after %v ended Ann's match with %v", after, err)
			}
		})
	}
}

func TestHostThatCannotSeatItsPlayerClosesItsLinks(t *testing.T) {
	link, _, _ := play.Pipe()
	_, _, err := hostAndJoin(t, riposte.ClientConfig{Ticket: strings.Repeat("x", protocol.MaxTicket+1)}, link)
	if open := link.Flush() == nil; err == nil || open {
		t.Errorf("RunAndJoin returned %v, and left the link open: %v", err, open)
	}
}
