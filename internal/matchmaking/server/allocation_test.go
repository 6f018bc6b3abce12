//go:build !js

package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/lobby"
)

// A fleet counts the servers that two lobbies ask it for.
type fleet struct {
	*rig
	asked  atomic.Int32
	answer func(context.Context) (bool, error)
}

func runFleet(t *testing.T, story func(*fleet)) {
	f := new(fleet)
	config := server.Config{Allocate: func(ctx context.Context, _ lobby.Filter) (bool, error) {
		f.asked.Add(1)
		return f.answer(ctx)
	}}
	runOn(t, newBacking(t), 2, config, func(r *rig) {
		f.rig = r
		story(f)
	})
}

var anyDuel = lobby.Filter{Game: "duel"}

func TestAllocationGivesACrowdAsManyServersAsItFills(t *testing.T) {
	runFleet(t, func(f *fleet) {
		ready := make(chan peer, 8)
		for range cap(ready) {
			ready <- f.peer()
		}
		f.answer = func(context.Context) (bool, error) {
			time.AfterFunc(300*time.Millisecond, func() {
				must((<-ready).Host(f.Context(), lobby.Listing{Game: "duel", Seats: 8, Dedicated: true}))
			})
			return true, nil
		}
		var crowd sync.WaitGroup
		for range 20 {
			p, own := f.peer(), duel()
			crowd.Go(func() {
				if m, err := p.Quick(f.Context(), anyDuel, &own); err != nil || !m.Listing.Dedicated {
					f.Errorf("got %+v, %v; want a seat on a server", m, err)
				}
			})
		}
		crowd.Wait()
		f.wait(2 * time.Second)
		must(f.peer().Quick(f.Context(), anyDuel, nil))
		f.equal("servers for 21 players", f.asked.Load(), 3)
	})
}

func TestAllocationThatFailsLeavesThePlayerToHost(t *testing.T) {
	for name, answer := range map[string]func(context.Context) (bool, error){
		"none is ready":      func(context.Context) (bool, error) { return false, nil },
		"it is refused":      func(context.Context) (bool, error) { return false, errors.New("forbidden") },
		"it hangs":           func(ctx context.Context) (bool, error) { <-ctx.Done(); return false, ctx.Err() },
		"it is never listed": func(context.Context) (bool, error) { return true, nil },
	} {
		t.Run(name, func(t *testing.T) {
			runFleet(t, func(f *fleet) {
				f.answer = answer
				f.refuses(lobby.ErrUnavailable)(f.peer().Quick(f.Context(), anyDuel, nil))
				f.equal("requests", f.asked.Load(), 1)
				own := duel()
				f.equal("the match", must(f.peer().Quick(f.Context(), anyDuel, &own)).Listing.Name, own.Name)
			})
		})
	}
}

func TestAllocationIsBounded(t *testing.T) {
	runFleet(t, func(f *fleet) {
		f.answer = func(context.Context) (bool, error) { return false, nil }
		p := f.peer()
		refused := func(filter lobby.Filter) { f.refuses(lobby.ErrUnavailable)(p.Quick(f.Context(), filter, nil)) }
		for range 10 {
			refused(anyDuel)
		}
		f.equal("requests for one filter", f.asked.Load(), 1)
		f.wait(2 * time.Second)
		refused(anyDuel)
		f.equal("requests after a rest", f.asked.Swap(0), 2)

		f.wait(2 * time.Second)
		for i := range 60 {
			refused(lobby.Filter{Game: "duel", Version: fmt.Sprint(i)})
		}
		f.equal("requests for many filters", f.asked.Load(), 20)
		f.refuses(lobby.ErrInvalid)(p.Quick(f.Context(), lobby.Filter{Game: strings.Repeat("x", 65)}, nil))
	})
}
