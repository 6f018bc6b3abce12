//go:build !js

package server_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// A company is a match that migrates, with two successors and one who is none.
type company struct {
	lobby.Match
	host, first, second, other peer
}

func (r *rig) company() (c company) {
	l := lobby.Listing{Game: "duel", Name: "Ann's", Seats: 5, Migrate: true, Password: "swordfish", Address: ":7777"}
	c.host, c.Match = r.host(l)
	request := lobby.Request{Match: c.ID, Password: l.Password}
	c.first, c.second, c.other = r.join(request), r.join(request), r.join(request)
	check(c.host.Update(l, keys(c.host, c.first, c.second, c.other)))
	c.host.Renew([]wire.Peer{c.first.Self(), c.second.Self()}, false)
	r.wait(time.Second)
	return c
}

// press claims ten times a second, as one who has just lost the host does, and returns how long it took.
func (r *rig) press(p peer, limit time.Duration) (took time.Duration, err error) {
	epoch := p.State().Match.Epoch
	for ; ; took += 100 * time.Millisecond {
		_, err = p.Claim(r.Context(), wire.Claim{Epoch: epoch, Silence: took})
		r.wait(0)
		if !errors.Is(err, wire.ErrHostAlive) || took >= limit {
			return took, err
		}
		r.wait(100 * time.Millisecond)
	}
}

func (r *rig) allFollow(host peer, peers ...peer) {
	r.Helper()
	r.equal("hosting", host.State().Hosting, true)
	for _, p := range peers {
		s := p.State()
		r.equal("the grant followed", grantOf(s.Match), grantOf(host.State().Match))
		r.equal("hosting, gone, error", []any{s.Hosting, p.HostGone(), s.Err}, "[false false <nil>]")
	}
}

func TestKilledHostAndThenItsSuccessorAreReplaced(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		c.host.Abandon()
		r.wait(0)
		r.equal("the host is gone", c.other.HostGone(), true)
		r.refuses(wire.ErrNotSuccessor)(r.press(c.other, 0))
		r.equal("took", must(r.press(c.first, time.Minute)), 500*time.Millisecond)
		r.allFollow(c.first, c.second, c.other)
		r.equal("the old host's address", c.other.State().Match.Listing.Address, "")
		r.refuses(lobby.ErrReplaced)(c.second.Claim(r.Context(), wire.Claim{Epoch: c.Epoch, Silence: time.Hour}))

		c.first.Abandon()
		must(r.press(c.second, time.Second))
		r.allFollow(c.second, c.other)
		r.wait(time.Minute)
		must(c.second.Admit(must(c.other.Ticket(r.Context())), c.other.key, false))
		r.equal("listed", names(r.listed(lobby.Filter{})), "[Ann's]")
	})
}

func TestBrieflySilentHostIsKeptAndFrozenOneLearnsItWasReplaced(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		c.host.conn.silence(2 * time.Second)
		r.refuses(wire.ErrHostAlive)(r.press(c.first, time.Minute))

		c.host.conn.silence(8 * time.Second)
		r.equal("took", must(r.press(c.first, time.Minute)), 3500*time.Millisecond)
		r.wait(10 * time.Second)
		r.allFollow(c.first, c.host, c.second)
		r.refuses(lobby.ErrForbidden)(nil, c.host.Update(duel(), nil))
		c.host.Close()
		r.equal("listed", names(r.listed(lobby.Filter{})), "[Ann's]")
	})
}

func TestHostWhoseSocketDropsComesBackInTime(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		c.host.conn.Close()
		r.refuses(wire.ErrHostAlive)(r.press(c.first, 10*time.Second))
		r.allFollow(c.host, c.first, c.other)
	})
}

func TestHostThatIsGoadedIntoSignallingKeepsItsSocket(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		last := r.newest
		for range 1500 {
			_ = c.host.Signal(r.Context(), c.other.Self().String(), "an answer to each of many calls")
		}
		check(c.host.Update(lobby.Listing{Name: "busy", Seats: 5}, nil))
		r.wait(0)
		r.equal("it connected again", r.newest != last, false)
		r.equal("the name", c.other.State().Match.Listing.Name, "busy")
	})
}

func TestYieldingHostIsSucceededAtOnce(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		c.host.Renew(nil, true)
		c.host.Close()
		must(c.first.Claim(r.Context(), wire.Claim{Epoch: c.Epoch, Final: true}))
		r.wait(0)
		r.allFollow(c.first, c.second, c.other)
	})
}

func TestMatchThatDoesNotMigrateCannotBeClaimed(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		host, m := r.host(duel())
		guest := r.join(lobby.Request{Match: m.ID})
		host.Abandon()
		r.stop()
		r.start()
		r.wait(10 * time.Second)
		r.refuses(lobby.ErrForbidden)(r.press(guest, time.Minute))
	})
}

func TestMatchListsItselfAgainAfterARestart(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		before := must(c.host.Find(r.Context(), c.ID))
		ticket := must(c.other.Ticket(r.Context()))
		r.stop()
		r.wait(20 * time.Second)
		r.equal("online", c.host.State().Online, false)
		must(c.host.Admit(ticket, c.other.key, false))
		r.start()
		r.refuses(wire.ErrHostAlive)(r.press(c.first, 10*time.Second))
		r.allFollow(c.host, c.first, c.second, c.other)
		r.equal("listed", r.listed(lobby.Filter{}), []lobby.Match{before})
		r.refuses(lobby.ErrPassword)(r.peer().Join(r.Context(), lobby.Request{Match: c.ID}))
		r.refuses(wire.ErrNotSuccessor)(r.press(c.other, 0))
	})
}

func TestHostThatDiesDuringARestartIsReplaced(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		c := r.company()
		r.stop()
		c.host.Abandon()
		r.start()
		r.wait(time.Second)
		r.equal("listed with no host", r.listed(lobby.Filter{}), "[]")
		r.refuses(wire.ErrNotSuccessor)(r.press(c.other, 5*time.Second))
		must(r.press(c.first, 5*time.Second))
		r.allFollow(c.first, c.second, c.other)
		r.equal("the name", c.other.State().Match.Listing.Name, "Ann's")
		r.refuses(lobby.ErrPassword)(r.peer().Join(r.Context(), lobby.Request{Match: c.ID}))
		r.join(lobby.Request{Match: c.ID, Password: "swordfish"})
	})
}

func TestWarrantIsGoodOnlyForItsHolderAndMatch(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 3, Migrate: true}
		host, m := r.host(l)
		_, elsewhere := r.host(l)
		key, successor := newKey(), r.raw()
		successor.login(key)
		otherGrant := successor.ask(message{Op: "join", Request: &lobby.Request{Match: elsewhere.ID}}).Grant
		successor.ask(message{Op: "join", Request: &lobby.Request{Match: m.ID}})
		host.Renew([]wire.Peer{{Key: key.Public()}}, false)
		news := successor.next("match")
		r.stop()
		for _, c := range r.clients {
			wire.MemberOf(c).Abandon()
		}
		r.start()

		claim := func(key transport.Key, grant []byte) error {
			c := r.raw()
			c.login(key)
			resumed := c.ask(message{Op: "resume", Grant: grant, Listing: &l, Warrant: news.Warrant})
			return c.ask(message{Op: "claim", Epoch: resumed.Match.Epoch}).Error
		}
		r.refuses(wire.ErrNotSuccessor)(nil, claim(newKey(), news.Grant))
		r.refuses(wire.ErrNotSuccessor)(nil, claim(key, otherGrant))
		r.refuses(wire.ErrHostAlive)(nil, claim(key, news.Grant))
	})
}

func TestSuccessorListsTheMatchAgainAsLockedOrOpenAsItWas(t *testing.T) {
	for password, given := range map[string]string{"": "from another match", "swordfish": ""} {
		run(t, server.Config{}, func(r *rig) {
			l := lobby.Listing{Game: "duel", Seats: 3, Migrate: true, Password: password}
			host, m := r.host(l)
			successor := r.peer()
			check(host.Update(l, keys(host, successor)))
			r.wait(time.Second)
			must(successor.Join(r.Context(), lobby.Request{Match: m.ID, Password: given, Resume: true}))
			host.Renew([]wire.Peer{successor.Self()}, true)
			host.Close()
			must(r.press(successor, time.Second))
			r.stop()
			r.start()
			r.wait(2 * time.Second)
			r.equal("locked", must(successor.Find(r.Context(), m.ID)).Locked, password != "")
		})
	}
}

func TestReplacedHostThatReturnsFirstAfterARestartGivesWay(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		key := newKey()
		old := r.raw()
		old.login(key)
		l := lobby.Listing{Game: "duel", Name: "old", Seats: 2, Migrate: true}
		hosted := old.ask(message{Op: "host", Listing: &l})
		successor := r.join(lobby.Request{Match: hosted.Match.ID})
		old.ask(message{Op: "leave", Yield: true, Successors: []wire.Peer{successor.Self()}})
		must(r.press(successor, time.Second))
		check(successor.Update(lobby.Listing{Name: "new", Seats: 2}, keys(successor)))
		r.stop()
		r.start()

		old = r.raw()
		old.login(key)
		resumed := old.ask(message{Op: "resume", Grant: hosted.Grant, Listing: &l})
		r.equal("epoch", resumed.Match.Epoch, hosted.Match.Epoch)
		r.equal("the news", old.next("match").Match.Host, successor.Self())
		r.equal("listed", names(r.listed(lobby.Filter{})), "[new]")
	})
}

func TestClientsKeepToTheLobbysKey(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		host, m := r.host(duel())
		r.stop()
		_, r.config.Key, _ = ed25519.GenerateKey(nil)
		r.start()
		r.wait(5 * time.Second)
		r.refuses(lobby.ErrForbidden)(nil, host.State().Err)
		r.equal("still in", host.State().Match.ID, m.ID)
		r.refuses(lobby.ErrForbidden)(r.connect(lobby.Config{URL: host.Invitation().String()}))
	})
}

// A forgetfulStore can lose everything while its lobby runs on.
type forgetfulStore struct {
	server.Store
	era atomic.Int32
}

func (s *forgetfulStore) Get(ctx context.Context, key string) (server.Record, error) {
	return s.Store.Get(ctx, fmt.Sprint(s.era.Load(), key))
}

func (s *forgetfulStore) Swap(ctx context.Context, r server.Record) (bool, error) {
	if r.Announce {
		defer func(topic string) { check(s.Publish(ctx, topic, nil)) }(r.Key)
	}
	r.Key = fmt.Sprint(s.era.Load(), r.Key)
	return s.Store.Swap(ctx, r)
}

func TestMatchOutlivesItsRecord(t *testing.T) {
	store := &forgetfulStore{Store: server.NewMemory()}
	run(t, server.Config{Store: store}, func(r *rig) {
		c := r.company()
		store.era.Add(1)
		r.refuses(lobby.ErrNotFound)(c.other.Find(r.Context(), c.ID))
		r.wait(time.Second)
		r.equal("players", must(c.other.Find(r.Context(), c.ID)).Players, 4)

		c.host.Abandon()
		r.wait(0)
		store.era.Add(1)
		r.refuses(lobby.ErrUnavailable)(r.press(c.first, 0))
		must(r.press(c.first, 5*time.Second))
		r.allFollow(c.first, c.second, c.other)
	})
}
