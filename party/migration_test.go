//go:build !js

package party_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/party"
)

func TestAMatchPassesDownToItsLastPlayerWithNoTickLost(t *testing.T) {
	r := newRig(t)
	config := migrating()
	config.Listing.Password = "swordfish"
	host, rest := r.match(config, 2)
	for n := 1; len(rest) > 0; n++ {
		r.quit(host)
		next := r.awaitMigration(n, rest...)
		if ended, began := host.last.Load(), next.first.Load(); ended != began {
			t.Errorf("one host ended at tick %d, and the next began at %d", ended, began)
		}
		r.awaitListed("the new host", func(all []lobby.Match) bool {
			return len(all) == 1 && all[0].HostKey == next.Match().HostKey && all[0].Players == len(rest) && all[0].Locked
		})
		host, rest = next, slices.DeleteFunc(rest, func(p *player) bool { return p == next })
	}
	r.quit(host)
	r.awaitListed("an empty list", func(all []lobby.Match) bool { return len(all) == 0 })
}

func TestAHostThatWasCutOffRejoinsAsAPlayer(t *testing.T) {
	r := newRig(t)
	cable, config := r.cable(), migrating()
	config.Lobby = cable.url
	host, guests := r.match(config, 2)
	host.cut.Store(true)
	cable.pull(true)
	next := r.awaitMigration(1, guests...)

	newcomer := r.join(party.Config{})
	r.awaitPlaying(newcomer)
	cable.pull(false)
	if r.awaitMigration(1, host, guests[0], guests[1]) != next {
		t.Error("the match changed hosts again")
	}
	r.awaitAll("four players", r.players, func(p *player) bool { return p.seen.present == 4 })
}

func TestAPlayerWhoLosesTheirOwnLinkUnseatsNobody(t *testing.T) {
	r := newRig(t)
	host, guests := r.match(migrating(), 1)
	guest, epoch := guests[0], host.Match().Epoch
	guest.SetNet(r.net("loss=100%"))
	end := time.Now().Add(4500 * time.Millisecond) // past the longest wait for a silent host
	r.await("the guest's claims", func() bool { return time.Now().After(end) && guest.Resuming() })
	guest.SetNet(netsim.Conditions{})
	r.await("the guest's return", func() bool { return guest.playing && !guest.Resuming() })
	if !host.Hosting() || guest.Match().Epoch != epoch {
		t.Error("the host was replaced")
	}
}

func TestASuccessorThatCannotHostMakesWayForTheNext(t *testing.T) {
	r := newRig(t)
	host, _ := r.match(migrating(), 0)
	broken := r.join(party.Config{Serve: func(_ context.Context, stage party.Stage) error {
		return errors.Join(errors.New("out of memory"), stage.Link.Close())
	}})
	r.awaitSuccessors(host, 1)
	sound := r.join(party.Config{})
	sound.SetNet(r.net("rtt=100ms")) // which keeps it second
	r.awaitSuccessors(host, 2)
	r.awaitPlaying(sound)
	r.quit(host)
	if err := r.awaitError(broken); !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("got %v", err)
	}
	r.awaitMigration(1, sound)
}

func TestAMatchOutlivesItsLobbyAndThenItsHost(t *testing.T) {
	r := newRig(t)
	host, guests := r.match(migrating(), 2)
	r.restart()
	r.awaitListed("the match again", func(all []lobby.Match) bool { return len(all) == 1 && all[0].Players == 3 })
	r.quit(host)
	r.awaitMigration(1, guests...)
}

func TestAMatchEndsWithAHostThatHasNobodyToLeaveItTo(t *testing.T) {
	for name, listing := range map[string]lobby.Listing{"no migration": {}, "no standby": {Migrate: true}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			host, _ := r.match(party.Config{Listing: &listing}, 0)
			config := party.Config{}
			if listing.Migrate {
				private.Edit(&config).Role = func(lobby.Match) protocol.Role { return protocol.Guest }
			}
			guest := r.join(config)
			r.awaitPlaying(guest)
			r.quit(host)
			if err := r.awaitError(guest); !strings.Contains(err.Error(), "the host closed the match") {
				t.Errorf("got %v", err)
			}
			r.awaitListed("an empty list", func(all []lobby.Match) bool { return len(all) == 0 })
		})
	}
}
