// Package play runs matches in real time, over any [transport.Link].
//
// A host:
//
//	udp, err := socket.Listen(":7777")
//	authority, err := riposte.NewAuthority(game, riposte.AuthorityConfig{})
//	err = play.NewHost(authority, play.HostConfig{Links: []transport.Link{udp}}).Run(ctx)
//
// A player, in a program with its own frame loop:
//
//	udp, server, err := socket.Dial("127.0.0.1:7777")
//	client, err := play.Join(game, udp, riposte.ClientConfig{Server: server, Name: "Ann"})
//	view, err := client.Frame(input) // every frame
//
// A player who hosts calls [Host.RunAndJoin] in place of Run, and gets the same kind of client.
package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/output"
	"github.com/riposte-net/riposte/transport"
)

const (
	// hurryInterval is how often a hurried host serves its links between ticks.
	hurryInterval = 2 * time.Millisecond
	// farewell is the longest that a stopping host waits for its clients to answer its goodbye.
	farewell = time.Second
	// longFarewell leaves time for a handover, in which a successor may first have to load the level.
	longFarewell = 3 * time.Second
)

// ErrStopped is what Do returns once the host has stopped.
var ErrStopped = errors.New("the host has stopped")

// HostConfig describes a Host.
type HostConfig struct {
	// Links carry the players' packets. There may be up to 256, and they may use the low 56 bits of Addr.Via. The
	// host closes them when it stops.
	Links []transport.Link
	// Wrap, if set, puts something around all the links together, where addresses are as the authority knows them.
	Wrap func(transport.Link) transport.Link
	// Hurry, if set, reports whether the links need serving between ticks, which is then done every 2 ms. Once a tick
	// is enough for a plain socket. It would add up to a tick of delay to a socket that WebRTC shares, or to netsim.
	Hurry func() bool
	// OnNotice, if set, is told of joins and leaves, on the match's goroutine.
	OnNotice func(riposte.Notice)
	// OnUpdate, if set, runs after each Update of the authority, on the match's goroutine, and once more at the end if
	// results were waiting.
	OnUpdate func()
	// OnTiming, if set, is told on that goroutine how late each tick began, and how long it took with its packets. Ticks
	// that are made up for after a stall count as one.
	OnTiming func(late, work time.Duration)
	// Farewell, if set, is told on that goroutine why the host stops. It may have the authority hand over or resign, and
	// reports whether it did. Otherwise the match is closed.
	Farewell func(cause error) bool
}

// A Host runs an authority by the clock.
type Host[W, I any] struct {
	authority *riposte.Authority[W, I]
	config    HostConfig
	calls     chan func()
	failed    chan error
	stopped   chan struct{}
	chores    sync.WaitGroup

	deliver, send func(transport.Packet) // bound once, so that a tick allocates nothing
}

// NewHost returns a host for an authority. Once Run is called, other goroutines reach the authority only through Do.
func NewHost[W, I any](authority *riposte.Authority[W, I], config HostConfig) *Host[W, I] {
	return &Host[W, I]{
		authority: authority, config: config,
		calls: make(chan func()), failed: make(chan error), stopped: make(chan struct{}),
	}
}

// Run plays the match until ctx ends, when it returns nil, or a link fails, or the rules panic, when it returns a
// [*PanicError]. In each case it tells the clients, hands out the last results ([riposte.Authority.FlushResults])
// and closes the links. Call it once.
func (h *Host[W, I]) Run(ctx context.Context) error {
	mistakes := output.NewMistakeLog()
	defer mistakes.Flush()
	h.authority.SetDefaultReport(mistakes.Report)
	links, err := h.join()
	if err == nil {
		err = Guard(func() error { return h.serve(ctx, links) })
	}
	close(h.stopped)
	_, broken := errors.AsType[*PanicError](err)
	if !broken {
		cause := cmp.Or(err, context.Cause(ctx))
		failure := Guard(func() error { h.takeLeave(links, cause); return nil })
		err, broken = cmp.Or(failure, err), failure != nil
	}
	if broken {
		h.authority.Abort("the match ended on a fault in the game: its host's log has the cause")
		h.linger(farewell, func() { _ = h.exchange(links) })
	}
	h.chores.Wait()
	return cmp.Or(err, Guard(h.flushResults), links.Close())
}

// flushResults gives the program a last turn to take them, in OnTick or in OnUpdate.
func (h *Host[W, I]) flushResults() error {
	waiting := true
	err := Guard(func() error { waiting = h.authority.FlushResults(); return nil })
	if waiting && h.config.OnUpdate != nil {
		h.config.OnUpdate()
	}
	return err
}

func (h *Host[W, I]) takeLeave(links transport.Link, cause error) {
	wait := longFarewell
	if h.config.Farewell == nil || !h.config.Farewell(cause) {
		wait = farewell
		h.authority.Close("the host closed the match")
	}
	h.linger(wait, func() { _ = h.tick(links) }) // a failed link must not keep the news from the others
}

// linger repeats a step until the clients have answered the goodbye, or the wait is over.
func (h *Host[W, I]) linger(wait time.Duration, step func()) {
	for end := time.Now().Add(wait); !h.authority.Done() && time.Now().Before(end); {
		step()
		time.Sleep(10 * time.Millisecond)
	}
}

// join makes one link of the host's. It can at least be closed, even with an error.
func (h *Host[W, I]) join() (links transport.Link, err error) {
	links, err = newSwitchboard(h.config.Links)
	if h.config.Wrap != nil {
		links = h.config.Wrap(links)
	}
	h.deliver, h.send = h.authority.Receive, links.Send
	return links, err
}

// serve leaves the cadence to the authority, which runs as many ticks as are due however late a timer fires.
func (h *Host[W, I]) serve(ctx context.Context, links transport.Link) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for due := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-h.failed:
			return err
		case call := <-h.calls:
			call()
			continue
		case <-timer.C:
		}
		var err error
		if now := time.Now(); now.Before(due) {
			err = errors.Join(links.Receive(h.deliver), links.Flush())
		} else {
			err = h.tick(links)
			if h.config.OnTiming != nil {
				h.config.OnTiming(now.Sub(due), time.Since(now))
			}
		}
		if err != nil {
			return fmt.Errorf("a link failed: %w", err)
		}
		due = h.authority.NextTick()
		pause := time.Until(due)
		if h.config.Hurry != nil && h.config.Hurry() {
			pause = min(pause, hurryInterval)
		}
		timer.Reset(pause)
	}
}

func (h *Host[W, I]) exchange(links transport.Link) error {
	err := links.Receive(h.deliver)
	h.authority.Update(time.Now(), h.send)
	return errors.Join(err, links.Flush())
}

// runChore passes a panic on to the match's goroutine.
func (h *Host[W, I]) runChore(chore func()) {
	h.chores.Go(func() {
		if err := Guard(func() error { chore(); return nil }); err != nil {
			select {
			case h.failed <- err:
			case <-h.stopped:
			}
		}
	})
}

func (h *Host[W, I]) tick(links transport.Link) error {
	err := h.exchange(links)
	if chore := h.authority.Chore(); chore != nil {
		h.runChore(chore)
	}
	if h.config.OnUpdate != nil {
		h.config.OnUpdate()
	}
	if h.config.OnNotice != nil {
		for _, notice := range h.authority.Notices() {
			h.config.OnNotice(notice)
		}
	}
	return err
}

// Do runs f between two ticks, on the match's goroutine, and waits for it. The match stands still meanwhile. Calling
// Do from the match's own goroutine blocks until ctx ends.
func (h *Host[W, I]) Do(ctx context.Context, f func(*riposte.Authority[W, I])) error {
	done := make(chan error, 1)
	call := func() {
		err := ErrStopped // which it has, if f panics
		defer func() { done <- err }()
		f(h.authority)
		err = nil
	}
	select {
	case h.calls <- call:
		return <-done
	case <-h.stopped:
		return ErrStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}
