//go:build !js

package server_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/lobby"
)

func TestAThousandQuickMatchesOverfillNone(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		r.from = "127.0.0.1"
		const seats = 8
		own := lobby.Listing{Game: "duel", Seats: seats}
		crowd := make([]peer, 1000)
		for i := range crowd {
			crowd[i] = r.peer()
		}
		var asking sync.WaitGroup
		for _, p := range crowd {
			asking.Go(func() { must(p.Quick(r.Context(), lobby.Filter{Game: "duel"}, &own)) })
		}
		asking.Wait()
		people, hosts := map[string]int{}, 0
		for _, p := range crowd {
			people[p.State().Match.ID]++
			if p.State().Hosting {
				hosts++
			}
		}
		for id, n := range people {
			r.equal("people in "+id, n, seats)
		}
		r.equal("hosts", hosts, len(crowd)/seats)
	})
}

// Only the store keeps apart those who ask at different lobbies.
func TestOneOfManyGetsTheLastSeat(t *testing.T) {
	runSeveral(t, func(r *rig) {
		_, m := r.host(duel())
		outcomes := make(chan error, 20)
		for range cap(outcomes) {
			p := r.peer()
			go func() {
				_, err := p.Join(r.Context(), lobby.Request{Match: m.ID})
				outcomes <- err
			}()
		}
		seated := 0
		for range cap(outcomes) {
			if err := <-outcomes; err == nil {
				seated++
			} else {
				r.refuses(lobby.ErrFull)(nil, err)
			}
		}
		r.equal("seated", seated, 1)
	})
}

func TestReservationEndsWhenTakenUpGivenUpOrLapsed(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 4, Dedicated: true}
		host, m := r.host(l)
		free := func(when string, want int) {
			t.Helper()
			r.wait(time.Second)
			r.equal("free "+when, must(host.Find(r.Context(), m.ID)).Free, want)
		}
		request := lobby.Request{Match: m.ID}
		player, quitter, idler := r.join(request), r.join(request), r.join(request)
		must(idler.Join(r.Context(), request))
		r.join(lobby.Request{Match: m.ID, Spectator: true})
		free("with three promised", 1)
		check(host.Update(l, keys(player)))
		free("once one has arrived", 1)
		check(quitter.Leave(r.Context()))
		free("once one has left", 2)
		r.wait(35 * time.Second)
		must(player.Ticket(r.Context()))
		free("once one has lapsed", 3)
	})
}

func TestTabsOfOneKeyTakeASeatEach(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 2, Dedicated: true}
		host, m := r.host(l)
		key := newKey()
		tab := func(n uint64) peer { return must(r.connect(lobby.Config{Key: key, Tab: n})) }
		first := tab(1)
		must(first.Join(r.Context(), lobby.Request{Match: m.ID}))
		must(tab(2).Join(r.Context(), lobby.Request{Match: m.ID}))
		check(host.Update(l, keys(first)))
		r.wait(time.Second)
		r.refuses(lobby.ErrFull)(tab(3).Join(r.Context(), lobby.Request{Match: m.ID}))
		must(tab(1).Join(r.Context(), lobby.Request{Match: m.ID, Resume: true})) // a reload
	})
}

func TestTicketIsForOneKeyOneMatchAndAShortWhile(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		host, m := r.host(duel())
		otherHost, _ := r.host(duel())
		player, watcher := r.join(lobby.Request{Match: m.ID}), r.join(lobby.Request{Match: m.ID, Spectator: true})
		ticket := must(player.Ticket(r.Context()))
		must(host.Admit(ticket, player.key, false))
		must(host.Admit(must(watcher.Ticket(r.Context())), watcher.key, true))

		forbidden := r.refuses(lobby.ErrForbidden)
		forbidden(host.Admit(must(watcher.Ticket(r.Context())), watcher.key, false))
		forbidden(host.Admit(ticket, watcher.key, false))
		forbidden(otherHost.Admit(ticket, player.key, false))
		forbidden(host.Admit(grantOf(m).Sign(r.config.Key), host.key, false))
		for i := range ticket {
			altered := slices.Clone(ticket)
			altered[i] ^= 1
			forbidden(host.Admit(altered, player.key, false))
			forbidden(host.Admit(ticket[:i], player.key, false))
		}
		r.wait(31 * time.Second)
		forbidden(host.Admit(ticket, player.key, false))
		must(host.Admit(must(player.Ticket(r.Context())), player.key, false))
	})
}
