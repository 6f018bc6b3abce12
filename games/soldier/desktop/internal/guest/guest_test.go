package guest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/front"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

type authority = riposte.Authority[rules.World, rules.Input]

// A match is a host in virtual time, with pipes for a few visits by one person.
type match struct {
	t       *testing.T
	host    *play.Host[rules.World, rules.Input]
	key     transport.Key
	server  transport.Addr
	spare   []transport.Link
	running sync.WaitGroup
}

func newMatch(t *testing.T) *match {
	t.Helper()
	a, err := riposte.NewAuthority(rules.Game(), riposte.AuthorityConfig{})
	file, mapErr := maps.Load("highfall")
	key, keyErr := transport.NewKey(nil)
	if err := errors.Join(err, mapErr, keyErr); err != nil {
		t.Fatal(err)
	}
	if err := a.World().Open(file.Map, rules.Settings{ScoreLimit: 10, TimeLimit: time.Hour}); err != nil {
		t.Fatal(err)
	}
	m := &match{t: t, key: key, spare: make([]transport.Link, 2)}
	links := make([]transport.Link, len(m.spare))
	for i := range links {
		links[i], m.spare[i], m.server = play.Pipe()
	}
	m.host = play.NewHost(a, play.HostConfig{Links: links})
	m.running.Go(func() { _ = m.host.Run(t.Context()) })
	t.Cleanup(m.running.Wait)
	return m
}

func (m *match) dial() (link transport.Link, _ riposte.ClientConfig, _ error) {
	link, m.spare = m.spare[0], m.spare[1:]
	return link, riposte.ClientConfig{Server: m.server}, nil
}

func (m *match) do(f func(*authority)) {
	if err := m.host.Do(m.t.Context(), f); err != nil {
		m.t.Fatal(err)
	}
}

func (m *match) players() (all []riposte.Player) {
	m.do(func(a *authority) { all = slices.Collect(a.Players()) })
	return all
}

// A window is a [Front] that joins or leaves when it is asked to.
type window struct {
	guest *Guest
	close context.CancelFunc
	entry *front.Entry
	leave bool
	views int
	ended []error
}

func (m *match) open(name string) *window {
	ctx, cancel := context.WithCancel(m.t.Context())
	w := &window{guest: &Guest{Dial: m.dial, Key: m.key}, close: cancel, entry: &front.Entry{Name: name}}
	m.running.Go(func() { w.guest.Stay(ctx) })
	w.playASecond()
	return w
}

func (w *window) Input() rules.Input {
	if w.leave {
		w.guest.Leave()
	}
	if w.entry != nil {
		if _, err := w.guest.Join(*w.entry); err != nil {
			w.End(err)
		}
		w.entry = nil
	}
	return rules.Input{}
}

func (w *window) Draw(v *riposte.View[rules.World], _ time.Time) {
	if v != nil {
		w.views++
	}
}

func (w *window) End(err error) { w.ended = append(w.ended, err) }

// playASecond reports whether it showed the world.
func (w *window) playASecond() bool {
	w.views = 0
	for range 60 {
		_ = w.guest.Frame(w, time.Now())
		time.Sleep(time.Second / 60)
	}
	return w.views > 0
}

func TestWindowWithoutFramesKeepsItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMatch(t)
		w := m.open("ann")
		time.Sleep(30 * time.Second)
		if all := m.players(); len(all) != 1 || all[0].Away || !w.playASecond() {
			t.Errorf("the players are %+v, and the window was told %v", all, w.ended)
		}
	})
}

func TestRestartTakesItsSeatBack(t *testing.T) {
	for _, crashed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			m := newMatch(t)
			if first := m.open("ann"); !crashed {
				first.close()
				time.Sleep(time.Second)
			}
			before := m.players()
			m.open("ann")
			after := m.players()
			if len(before) != 1 || before[0].Away == crashed || len(after) != 1 || after[0].ID != before[0].ID ||
				after[0].Away {
				t.Errorf("crashed %v: %+v became %+v", crashed, before, after)
			}
		})
	}
}

func TestLeavingFreesTheSeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMatch(t)
		w := m.open("ann")
		w.leave = true
		if w.playASecond() || len(m.players()) > 0 || len(w.ended) > 0 {
			t.Errorf("the players are %+v, and the window was told %v", m.players(), w.ended)
		}
	})
}

func TestWindowsWithDifferentNamesAreDifferentPlayers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMatch(t)
		ann, ben := m.open("ann"), m.open("ben")
		if all := m.players(); len(all) != 2 || !ann.playASecond() || !ben.playASecond() {
			t.Errorf("the players are %+v; ann was told %v and ben %v", all, ann.ended, ben.ended)
		}
	})
}

func TestEndIsToldOnceAndAnotherVisitCanFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMatch(t)
		w := m.open("ann")
		id := m.players()[0].ID
		m.do(func(a *authority) { a.Kick(id, "bedtime") })
		w.playASecond()
		if w.playASecond() || len(w.ended) != 1 {
			t.Fatalf("after a kick, the window drew %d views and was told %v", w.views, w.ended)
		}
		w.entry = (&front.Entry{Name: "ann"})
		if !w.playASecond() {
			t.Errorf("the next visit showed nothing: %v", w.ended)
		}
	})
}
