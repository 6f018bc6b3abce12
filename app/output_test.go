//go:build unix

package app_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/riposte-net/riposte/app"
)

// serveApart runs a server as a process, whose standard output and error are a pipe that is read up to its link.
// The order "set" makes it log 3 MB in one tick.
func serveApart(t *testing.T) (*server, *os.Process, *os.File) {
	const beTheServer = "APP_TEST_SERVE_APART"
	if os.Getenv(beTheServer) != "" {
		p := native()
		p.Watch = func(a *authority, log *slog.Logger) {
			a.OnTick(func() {
				for range 3000 * a.World().Host.Get().Steps {
					log.Info(strings.Repeat("x", 1000))
				}
				a.World().Host.Edit().Steps = 0
			})
		}
		os.Args = strings.Fields("walk serve --listen 127.0.0.1:0")
		app.Main(p)
		os.Exit(0)
	}
	t.Parallel()
	process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	pipe, far, pipeErr := os.Pipe()
	keyboard, stdinErr := process.StdinPipe()
	process.Env, process.Stdout, process.Stderr = append(os.Environ(), beTheServer+"=1"), far, far
	if err := errors.Join(pipeErr, stdinErr, process.Start(), far.Close()); err != nil {
		t.Fatal(err)
	}
	s := &server{t: t, keyboard: keyboard, exit: sync.OnceValue(process.Wait)}
	t.Cleanup(func() { _, _ = s.exit(), pipe.Close() })
	for !strings.Contains(s.log.String(), "Type help") {
		if _, err := io.CopyN(s, pipe, 1); err != nil {
			t.Fatalf("%v: %s", err, &s.log)
		}
	}
	s.addr = s.await(`http://(\S+)/`)
	return s, process.Process, pipe
}

// kickAfterFlood shows that orders are obeyed and players admitted after the flood.
func kickAfterFlood(t *testing.T, s *server) {
	ann := newPerson(t, "Ann").enter(s)
	fmt.Fprint(s.keyboard, "set\nplayers\nkick Ann enough\n")
	wantError(t, <-ann.ended, "enough")
	ann.enter(s)
}

func TestAFullPipeStopsNoTickAndWhatItLostIsCounted(t *testing.T) {
	s, _, pipe := serveApart(t)
	kickAfterFlood(t, s)
	go func() { _, _ = io.Copy(s, pipe) }()
	s.await(`dropped output that was not being read" stream=stderr lines=[12]\d\d\d\n`)
}

func TestAServerWhosePipeIsFullStillStops(t *testing.T) {
	s, process, _ := serveApart(t)
	kickAfterFlood(t, s)
	_ = process.Signal(os.Interrupt)
	s.wantCleanExit()
}

func TestAServerOutlivesAClosedPipe(t *testing.T) {
	s, process, pipe := serveApart(t)
	_ = pipe.Close()
	kickAfterFlood(t, s)
	_ = process.Signal(os.Interrupt)
	s.wantCleanExit()
}

func TestBotsSayThatTheirServerWasKilled(t *testing.T) {
	s, process, _ := serveApart(t)
	log, done := &server{t: t}, make(chan error)
	var stdout strings.Builder
	go func() {
		done <- app.Run(t.Context(), program(), strings.Fields("bots --players 2 --duration 4s --json --join "+s.addr), &stdout, log)
	}()
	log.await("2 joined")
	_ = process.Signal(syscall.SIGKILL)
	wantError(t, <-done, "2 of 2 clients were not playing at the end: Client 1: the server had been silent")
	var f map[string]float64
	if err := json.Unmarshal([]byte(stdout.String()), &f); err != nil || f["disconnects"] != 2 || f["longest_gap_ms"] < 1000 {
		t.Errorf("the figures are %s: %v", &stdout, err)
	}
}

func TestFiguresArePrintedWhileNobodyReadsTheLog(t *testing.T) {
	s := serveGame(t, native())
	t.Parallel()
	unread, stderr := io.Pipe()
	defer unread.Close()
	var stdout strings.Builder
	args := strings.Fields("bots --players 1 --duration 1ms --json --join " + s.addr)
	if err := app.Run(t.Context(), program(), args, &stdout, stderr); err != nil || !json.Valid([]byte(stdout.String())) {
		t.Errorf("it printed %q: %v", &stdout, err)
	}
}
