package app

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/riposte-net/riposte"
)

var errShuttingDown = errors.New("the server is shutting down")

// A termHook holds what the first SIGTERM does, if that is not to stop the program.
type termHook = atomic.Pointer[func()]

// heedSignals returns a context that an interrupt or SIGTERM ends. After that, either kills.
func heedSignals(hook *termHook) context.Context {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if first, drain := <-signals, hook.Load(); first == syscall.SIGTERM && drain != nil {
			(*drain)()
			<-signals
		}
		signal.Stop(signals)
		stop()
	}()
	return ctx
}

// drain has the server take no new players, end each match with its round, and then stop. Any goroutine may call it.
func (s *server[W, I]) drain() {
	deadline := time.Now().Add(s.flags.Drain)
	if s.drainEnds.CompareAndSwap(nil, &deadline) {
		s.log.Info("draining", "people", s.people(), "deadline", s.flags.Drain)
		close(s.drainBegun)
	}
}

func (s *server[W, I]) draining() bool { return s.drainEnds.Load() != nil }

// ready returns why the server takes no new players, or nil if it does.
func (s *server[W, I]) ready() error {
	if s.draining() {
		return errShuttingDown
	}
	return nil
}

// people counts the players and spectators who are connected, in every match. Any goroutine may call it.
func (s *server[W, I]) people() (n int) {
	for _, m := range s.matches() {
		n += int(m.present.Load())
	}
	return n
}

// windDown is the clerk that ends the match in a drain.
func (m *match[W, I]) windDown() {
	a := m.authority
	if len(a.Notices()) > 0 {
		m.present.Store(countPresent(a))
	}
	deadline := m.drainEnds.Load()
	if deadline == nil {
		return
	}
	roundOver := m.RoundOver != nil && m.RoundOver(a.World(), a.Tick())
	if roundOver || m.present.Load() == 0 || hasSuccessor(a) || time.Now().After(*deadline) {
		m.end(errShuttingDown)
	}
}

func countPresent[W, I any](a *riposte.Authority[W, I]) (n int64) {
	for _, g := range guestsOf(a) {
		if !g.Bot && !g.Away {
			n++
		}
	}
	return n
}

func hasSuccessor[W, I any](a *riposte.Authority[W, I]) bool {
	for range a.Successors() {
		return true
	}
	return false
}

// farewell returns the host's Farewell. A match that is drained is handed over if it can be, and otherwise says why it
// ends.
func (m *match[W, I]) farewell(toLobby func(error) bool) func(error) bool {
	return func(cause error) bool {
		if errors.Is(cause, errShuttingDown) && !hasSuccessor(m.authority) {
			m.authority.Close(cause.Error())
			return true
		}
		return toLobby != nil && toLobby(cause)
	}
}
