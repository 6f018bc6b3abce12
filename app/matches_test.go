package app_test

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

type (
	world     = testgame.World
	authority = riposte.Authority[world, testgame.Input]
)

// native has no browser client to try to build, and the order "set", which sets the host's counter to 1.
func native() app.Program[world, testgame.Input] {
	p := program()
	p.Client = ""
	p.Orders = []app.Order[world]{{Name: "set", Run: func(w *world, _ riposte.Tick, _ string) error {
		w.Host.Edit().Steps = 1
		return nil
	}}}
	return p
}

func asking(t *testing.T, name, match string) *person {
	p := newPerson(t, name)
	p.config.Match = match
	return p
}

// enterMatch fails unless the person lands in that match.
func (p *person) enterMatch(s *server, want string) *person {
	p.t.Helper()
	s.forget()
	p.enter(s)
	if got := s.await(`(?:joined|"is back") match=(\d+) [^\n]*name=` + p.config.Name); got != want {
		p.t.Fatalf("%s is in match %s, not %s", p.config.Name, got, want)
	}
	return p
}

func TestACrowdFillsAsFewMatchesAsItCan(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=9", "--max-players=4", "--bots=2")
	s.await("closed.* match=1")
	bots := startBots(t, "--players=18", "--net=rtt=40ms,loss=10%", "--join", s.addr)
	s.order("matches", `code\n1 +4 +-\n2 +4 +-\n3 +4 +-\n4 +4 +-\n5 +2 +-\n([^6]|$)`)
	bots.stop()
	bots.await(`"disconnects":0`)
}

func TestMatchesOpenOnDemandAndCloseWhenEmpty(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=2", "--max-players=2")
	s.await("closed.* match=1")
	s.order("players", "No match is open")
	ann, bob := asking(t, "Ann", "").enterMatch(s, "1"), asking(t, "Bob", "").enterMatch(s, "1")
	asking(t, "Cy", "").enterMatch(s, "2")
	ann.leave()
	bob.leave()
	s.await("closed.* match=1")
	asking(t, "Di", "").enterMatch(s, "2")
	asking(t, "Ed", "").enterMatch(s, "1")
	asking(t, "Flo", "").enterMatch(s, "1")
	err := newPerson(t, "Gus").visit(s)
	wantError(t, err, "the server is full (2 matches of 2)")
	if !errors.Is(err, transport.ErrFull) {
		t.Errorf("%v is not ErrFull", err)
	}
	watcher := newPerson(t, "Hal")
	watcher.config.Spectator = true
	watcher.enterMatch(s, "1")
	watcher = newPerson(t, "Ida")
	watcher.config.Spectator = true
	watcher.enterMatch(s, "2") // a match takes one spectator
}

func TestALinkNamesAMatchWhetherOrNotItIsOpen(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=9", "--max-players=2")
	asking(t, "Ann", "7").enterMatch(s, "7")
	for _, impossible := range []string{"10", "0", "-1", "K7Q2M9XD"} {
		asking(t, "Bob", impossible).enterMatch(s, "7").leave()
		s.await("left match=7")
	}
	asking(t, "Bob", "7").enterMatch(s, "7")
	wantError(t, asking(t, "Cy", "7").visit(s), "the match is full (2 of 2)")
	figures(t, "bots --players 1 --duration 1ms --join http://"+s.addr+"/?match=4")
	s.await(`joined match=4`)
}

func TestAPlayerReturnsToTheirOwnMatch(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=3", "--max-players=3")
	ann := asking(t, "Ann", "3").enterMatch(s, "3")
	asking(t, "Bob", "2").enterMatch(s, "2")
	asking(t, "Cy", "2").enterMatch(s, "2")
	ann.away, ann.config.Match = true, ""
	ann.leave()
	s.await(`"lost the connection" match=3`)
	ann.enterMatch(s, "3")
	s.await(`"is back" match=3`)
}

func TestThoseWhoAreRefusedOpenNoMatch(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=9", "--password=swordfish")
	if err := asking(t, "Ann", "5").visit(s); !errors.Is(err, transport.ErrPassword) {
		t.Errorf("without the password: %v", err)
	}
	other := program()
	other.Game.Version = "2"
	args := []string{"bots", "--password=swordfish", "--join", s.addr + "?match=5"}
	if err := app.Run(t.Context(), other, args, t.Output(), t.Output()); !errors.Is(err, transport.ErrVersion) {
		t.Errorf("with other rules: %v", err)
	}
	if log := s.await(`(?s).*`); strings.Contains(log, "match=5") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestOrdersReachEveryMatchOrOne(t *testing.T) {
	t.Parallel()
	s := serveGame(t, native(), "--matches=3")
	ann, eve := asking(t, "Ann", "2").enter(s), asking(t, "Eve", "3").enter(s)
	twin := &person{t: t, config: eve.config}
	twin.config.Match, twin.config.Name = "2", "Twin"
	twin.enter(s)
	s.order("players", `(?s)Match 2:\n.*"Ann".*Match 3:\n.*"Eve"`)
	s.order("kick 1", "2 matches have a player")
	s.order("kick Zed", "nobody here")
	s.order("in 9 players", `no match "9" is open`)
	s.order("in 2", "usage: in MATCH ORDER")
	s.order("in 3 bots 1", `joined match=3 .*"Bot 1"`)
	s.order("ban Eve spam", "Banned")
	wantError(t, <-eve.ended, "spam")
	wantError(t, <-twin.ended, "spam")
	wantError(t, eve.visit(s), "spam")
	s.order("in 2 kick 1 bye", "Kicked")
	wantError(t, <-ann.ended, "bye")
}

func TestAPanicEndsItsMatchAndNoOther(t *testing.T) {
	t.Parallel()
	trip := func(w *world) {
		if w.Host.Get().Steps == 1 {
			panic("tripped")
		}
	}
	for place, plant := range map[string]func(*app.Program[world, testgame.Input]){
		"Step": func(p *app.Program[world, testgame.Input]) {
			p.Game.Step = func(s *riposte.Sim[world, testgame.Input]) { trip(s.World) }
		},
		"Bot": func(p *app.Program[world, testgame.Input]) {
			p.Game.Bot = func(v *riposte.View[world]) testgame.Input { trip(v.World); return testgame.Input{} }
		},
		"Watch": func(p *app.Program[world, testgame.Input]) {
			p.Watch = func(a *authority, _ *slog.Logger) { a.OnTick(func() { trip(a.World()) }) }
		},
		"an order": func(p *app.Program[world, testgame.Input]) {
			p.Orders[0].Run = func(*world, riposte.Tick, string) error { panic("tripped") }
		},
	} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			p := native()
			plant(&p)
			s := serveGame(t, p, "--matches=3", "--bots=1")
			ann, bob := asking(t, "Ann", "2").enter(s), asking(t, "Bob", "3").enter(s)
			s.order("in 2 set", `match=2 panic=tripped stack="[^\n]*matches_test.go`)
			wantError(t, <-ann.ended, "the match ended on a fault in the game")
			ann.enterMatch(s, "2")
			s.order("kick Bob unharmed", "Kicked")
			wantError(t, <-bob.ended, "unharmed")
		})
	}
}

func TestAMistakeInTheRulesIsLoggedWithItsMatch(t *testing.T) {
	t.Parallel()
	p := native()
	p.Game.Step = func(s *riposte.Sim[world, testgame.Input]) { s.World.Host.Edit().Steps = -1 }
	serveGame(t, p, "--matches=2").await(`"mistake in the rules" match=1 cause=`)
}

func TestAPanicInTheOnlyMatchStopsTheServer(t *testing.T) {
	t.Parallel()
	p := native()
	p.Orders[0].Run = func(*world, riposte.Tick, string) error { panic("tripped") }
	s := serveGame(t, p)
	s.mayFail = true
	ann := newPerson(t, "Ann").enter(s)
	s.order("set", `stack="[^\n]*matches_test.go`)
	wantError(t, <-ann.ended, "a fault in the game")
	wantError(t, s.exit(), "the game panicked: tripped")
}

func TestAMatchThatCannotOpenRefusesOnlyThoseWhoWaitForIt(t *testing.T) {
	t.Parallel()
	p := native()
	var broken atomic.Bool
	p.Setup = func(*world) error {
		if broken.Load() {
			panic("no map")
		}
		return nil
	}
	s := serveGame(t, p, "--matches=2", "--max-players=1")
	asking(t, "Ann", "1").enter(s)
	broken.Store(true)
	wantError(t, newPerson(t, "Bob").visit(s), "could not open a match")
	s.await(`match=2 panic="no map"`)
	broken.Store(false)
	newPerson(t, "Bob").enterMatch(s, "2")
}

func TestACrowdFromALobbyIsSeatedAndTheCodesOutlastARestart(t *testing.T) {
	flag, c := startLobby(t)
	flags := []string{flag, "--matches=5", "--max-players=3", "--key=" + filepath.Join(t.TempDir(), "key")}
	s := serveGame(t, native(), flags...)
	// Bots that were told of no room would begin matches of their own.
	bots := startBots(t, flag, "--players=15")
	var codes []string
	awaitList(t, c, func(all []lobby.Match) bool {
		codes = nil
		for _, m := range all {
			if m.Players == 3 && m.Listing.Address == s.addr && !m.Listing.Grows {
				codes = append(codes, m.ID)
			}
		}
		return len(all) == 5 && len(codes) == 5
	})
	_, err := run(t, "bots --players 1 --no-hosting "+flag)
	wantError(t, err, "has room")
	bots.stop()
	awaitList(t, c, func(all []lobby.Match) bool { return len(all) == 1 && all[0].Free == 3 })
	s.stop()

	s = serveGame(t, native(), flags...)
	newPerson(t, "Ann").enter(s)
	awaitList(t, c, func(all []lobby.Match) bool {
		return len(all) == 2 && slices.Contains(codes, all[0].ID) && slices.Contains(codes, all[1].ID)
	})
}

func TestMistakesAboutMatchesGetOneClearLine(t *testing.T) {
	for flags, want := range map[string]string{
		"--matches 0": "from 1 to 1024", "--matches 1025": "from 1 to 1024", "--matches 2 --lan": "list one match",
		"--drain=-1s": "must not be negative",
	} {
		_, err := run(t, fmt.Sprint("serve --listen 127.0.0.1:0 ", flags))
		wantError(t, err, want)
	}
}
