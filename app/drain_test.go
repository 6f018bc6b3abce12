package app_test

import (
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/lobby"
)

const shuttingDown = "the server is shutting down"

func (s *server) wantCleanExit() {
	s.t.Helper()
	if err := s.exit(); err != nil {
		s.t.Fatal(err)
	}
}

func TestADrainAdmitsOnlyThoseWhoReturnAndEndsEachMatchWithItsRound(t *testing.T) {
	t.Parallel()
	p := native()
	p.RoundOver = func(w *world, _ riposte.Tick) bool { return w.Host.Get().Steps == 1 }
	s := serveGame(t, p, "--matches=4", "--drain=1h")
	ann, bob, cy := asking(t, "Ann", "2").enter(s), asking(t, "Bob", "3").enter(s), asking(t, "Cy", "3").enter(s)
	s.order("drain", "draining people=3")
	for _, match := range []string{"", "2", "4"} {
		wantError(t, asking(t, "Di", match).visit(s), shuttingDown)
	}
	cy.away, cy.config.Match = true, ""
	cy.leave()
	s.await(`"lost the connection" match=3`)
	cy.enterMatch(s, "3")

	s.order("in 2 set", "closed.* match=2")
	wantError(t, <-ann.ended, shuttingDown)
	s.order("matches", `code\n3 +2 +-\n`)
	s.order("set", "closed.* match=3")
	wantError(t, <-bob.ended, shuttingDown)
	s.wantCleanExit()
}

func TestADrainEndsAtItsDeadlineOrWhenNobodyIsConnected(t *testing.T) {
	t.Parallel()
	for _, matches := range []string{"--matches=1", "--matches=2"} {
		s := serveGame(t, native(), matches, "--drain=50ms")
		ann := newPerson(t, "Ann").enter(s)
		s.order("drain", "draining")
		wantError(t, <-ann.ended, shuttingDown)
		s.wantCleanExit()

		s = serveGame(t, native(), matches, "--drain=1h", "--bots=2")
		ann.away = true
		ann.enter(s).leave()
		s.order("drain", "draining")
		s.wantCleanExit()
	}
}

func TestALobbySendsNobodyToAServerThatDrains(t *testing.T) {
	flag, c := startLobby(t)
	s := serveGame(t, native(), flag, "--drain=1h")
	code, bots := s.await(`its code is (\w+)\n`), startBots(t, flag, "--players=1")
	s.order("drain", "draining")
	awaitList(t, c, func(all []lobby.Match) bool { return len(all) == 1 && all[0].Listing.Closing && all[0].Free == 0 })
	for join, want := range map[string]string{"": "has room", " --join " + code: "the match is closing"} {
		_, err := run(t, "bots --players 1 --no-hosting "+flag+join)
		wantError(t, err, want)
	}
	bots.stop()
	s.wantCleanExit()
	awaitList(t, c, func(all []lobby.Match) bool { return len(all) == 0 })
}

func TestSIGTERMDrainsAndAnInterruptStops(t *testing.T) {
	const beTheServer = "APP_TEST_SERVE"
	if args := os.Getenv(beTheServer); args != "" {
		os.Args = strings.Fields(args)
		app.Main(native())
		return
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such signals")
	}
	t.Parallel()
	s, process := &server{t: t}, exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	process.Env = append(os.Environ(), beTheServer+"=walk serve --listen 127.0.0.1:0 --matches 2 --drain 1h")
	process.Stdout, process.Stderr, s.exit = s, s, process.Wait
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	s.addr = s.await(`http://(\S+)/`)
	ann := newPerson(t, "Ann").enter(s)
	_ = process.Process.Signal(syscall.SIGTERM)
	s.await("draining people=1")
	wantError(t, newPerson(t, "Bob").visit(s), shuttingDown)
	_ = process.Process.Signal(os.Interrupt)
	wantError(t, <-ann.ended, "the host closed the match")
	s.wantCleanExit()
}

type league struct{ Rounds riposte.Results[outcome] }

type outcome struct{ Draw bool }

func (o *outcome) Describe(f *riposte.Fields) { riposte.Bool(f, &o.Draw) }

func TestADrainHandsOutTheLastRoundsResult(t *testing.T) {
	flag, _ := startLobby(t)
	for _, flags := range []string{"--matches=1", "--matches=2", flag + " --migrate"} {
		// Nobody is connected, so the match ends with the first tick of the drain, whichever that is.
		reported, taken := 0, 0
		p := app.Program[league, struct{}]{
			Game: &riposte.Game[league, struct{}]{Name: "league", Version: "1", Step: func(s *riposte.Sim[league, struct{}]) {
				s.World.Rounds.Report(outcome{})
				reported++
			}},
			Watch: func(a *riposte.Authority[league, struct{}], _ *slog.Logger) {
				a.OnTick(func() {
					for range a.World().Rounds.Take() {
						taken++
					}
				})
			},
			Stdin: strings.NewReader("drain\n"),
		}
		err := app.Run(t.Context(), p, strings.Fields("serve --listen 127.0.0.1:0 "+flags), t.Output(), t.Output())
		if err != nil || reported == 0 || taken != reported {
			t.Errorf("with %s, %d of %d results were taken: %v", flags, taken, reported, err)
		}
	}
}
