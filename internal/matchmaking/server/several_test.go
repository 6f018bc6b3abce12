//go:build !js

package server_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
)

// A faultyStore is one lobby's way to a store, which can be cut.
type faultyStore struct {
	server.Store
	down        atomic.Bool
	subscribers sync.Map // of *func(), to call if it is lost
}

var errCut = errors.New("connection refused")

func (s *faultyStore) cut() {
	s.down.Store(true)
	for lost := range s.subscribers.Range {
		(*lost.(*func()))()
	}
}

func (s *faultyStore) Get(ctx context.Context, key string) (server.Record, error) {
	if s.down.Load() {
		return server.Record{}, errCut
	}
	return s.Store.Get(ctx, key)
}

func (s *faultyStore) Subscribe(ctx context.Context, topic string, deliver func([]byte), lost func()) (func(), error) {
	cancel, err := s.Store.Subscribe(ctx, topic, func(message []byte) {
		if !s.down.Load() {
			deliver(message)
		}
	}, lost)
	s.subscribers.Store(&lost, true)
	return func() { s.subscribers.Delete(&lost); cancel() }, err
}

// deposes claims as a successor would who has long been cut off from the host, so that only the lobby's word counts.
func (r *rig) deposes(p peer, during time.Duration) bool {
	epoch := p.State().Match.Epoch
	for end := time.Now().Add(during); time.Now().Before(end); r.wait(20 * time.Millisecond) {
		if _, err := p.Claim(r.Context(), wire.Claim{Epoch: epoch, Silence: time.Hour}); err == nil {
			return true
		}
	}
	return false
}

func TestCrowdAtTwoLobbiesMakesNoSpareMatch(t *testing.T) {
	runSeveral(t, func(r *rig) {
		own := lobby.Listing{Game: "duel", Seats: 2}
		for range 10 {
			pair := []peer{r.peer(), r.peer()}
			var asking sync.WaitGroup
			for _, p := range pair {
				asking.Go(func() { must(p.Quick(r.Context(), lobby.Filter{Game: "duel"}, &own)) })
			}
			asking.Wait()
			r.equal("at one lobby", pair[0].conn.at == pair[1].conn.at, false)
			r.equal("the second's match", pair[1].State().Match.ID, pair[0].State().Match.ID)
		}
	})
}

func TestSignalsAndANewHostCrossLobbies(t *testing.T) {
	runSeveral(t, func(r *rig) {
		c := r.company()
		r.equal("at the host's lobby", []bool{c.first.conn.at == c.host.conn.at, c.second.conn.at == c.host.conn.at},
			"[false true]")
		check(c.first.Signal(r.Context(), c.Host, "offer"))
		r.equal("at the host", (<-c.host.Signals()).Data, "offer")
		c.host.Abandon()
		must(r.press(c.first, time.Second))
		r.wait(time.Second)
		r.allFollow(c.first, c.second, c.other)
		check(c.first.Signal(r.Context(), c.second.Self().String(), "answer"))
		r.equal("at the player", (<-c.second.Signals()).Data, "answer")
	})
}

func TestDeadLobbyIsNotADeadHost(t *testing.T) {
	runSeveral(t, func(r *rig) {
		c := r.company()
		r.wait(5 * time.Second)
		c.host.conn.at.stop()
		r.equal("deposed", r.deposes(c.first, 6*time.Second), false)
		r.allFollow(c.host, c.first, c.second, c.other)
		r.equal("listed", names(must(c.other.List(r.Context(), lobby.Filter{})).Matches), "[Ann's]")
	})
}

func TestLobbyThatLosesItsStoreSendsItsClientsToAnother(t *testing.T) {
	runSeveral(t, func(r *rig) {
		c := r.company()
		c.second.conn.at.store.cut()
		r.wait(10 * time.Second)
		c.host.Abandon()
		must(r.press(c.first, time.Second))
		r.wait(time.Second)
		r.allFollow(c.first, c.second, c.other)
	})
}

func TestSilenceWhileTheStoreIsDownDeposesNoHost(t *testing.T) {
	runSeveral(t, func(r *rig) {
		c := r.company()
		for _, l := range r.lobbies {
			l.store.cut()
		}
		r.wait(10 * time.Second)
		r.equal("online", c.host.State().Online, false)
		c.host.Abandon() // as if it were the last to return
		for _, l := range r.lobbies {
			l.store.down.Store(false)
		}
		r.equal("deposed before it could return", r.deposes(c.first, 2*time.Second), false)
		r.equal("deposed once it has not", r.deposes(c.first, 4*time.Second), true)
	})
}

func TestLobbyThatHasJustStartedDeposesNoHost(t *testing.T) {
	run(t, server.Config{Store: server.NewMemory()}, func(r *rig) {
		c := r.company()
		r.stop()
		c.host.Abandon()
		r.wait(10 * time.Second)
		r.start()
		r.equal("deposed before it could return", r.deposes(c.first, 3*time.Second), false)
		r.equal("deposed once it has not", r.deposes(c.first, time.Second), true)
	})
}

func TestPromisedSeatsOutliveTheStore(t *testing.T) {
	runSeveral(t, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 6, Dedicated: true}
		host, m := r.host(l)
		request := lobby.Request{Match: m.ID}
		seated := r.join(request)
		check(host.Update(l, keys(seated)))
		for range 4 {
			r.join(request)
		}
		r.join(lobby.Request{Match: m.ID, Spectator: true})
		crowd := []peer{r.peer(), r.peer(), r.peer(), r.peer()}
		r.stop()
		r.wait(5 * time.Second) // so that they come back far apart
		r.start()

		for range 40 {
			for i, p := range crowd {
				if i%2 == 0 {
					_, _ = p.Join(r.Context(), request)
				} else {
					_, _ = p.Quick(r.Context(), lobby.Filter{Game: "duel"}, nil)
				}
			}
			r.wait(100 * time.Millisecond)
		}
		admitted := slices.DeleteFunc(crowd, func(p peer) bool { return p.State().Match.ID == "" })
		r.equal("newcomers for the one free seat", len(admitted), 1)
		r.wait(36 * time.Second)
		r.equal("free once the tickets have lapsed", must(host.Find(r.Context(), m.ID)).Free, 5)
	})
}

func TestOnlyOnesOwnGoodTicketRestoresASeat(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 4, Dedicated: true}
		host, m := r.host(l)
		key, s := newKey(), r.raw()
		s.login(key)
		free := func(ticket wire.Ticket) int {
			s.ask(message{
				Op: "resume", Grant: grantOf(m).Sign(r.config.Key), Listing: &l, Ticket: ticket.Sign(r.config.Key),
			})
			return must(host.Find(r.Context(), m.ID)).Free
		}
		soon := time.Now().Add(time.Second)
		r.equal("with another's", free(wire.Ticket{Match: m.ID, Player: host.key, Expires: soon}), 4)
		r.equal("with another match's", free(wire.Ticket{Match: "00000000", Player: key.Public(), Expires: soon}), 4)
		good := wire.Ticket{Match: m.ID, Player: key.Public(), Expires: soon}
		r.equal("with a good one, twice", []int{free(good), free(good)}, "[3 3]")
		r.wait(7 * time.Second)
		r.equal("with an old one", free(good), 4)
	})
}
