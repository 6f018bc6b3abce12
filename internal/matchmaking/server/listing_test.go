//go:build !js

package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/lobby"
)

func names(matches []lobby.Match) (names []string) {
	for _, m := range matches {
		names = append(names, m.Listing.Name)
	}
	slices.Sort(names)
	return names
}

func TestEveryFieldFiltersOverBothCarriers(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		r.host(lobby.Listing{Name: "a", Game: "duel", Version: "1", Mode: "ctf", Map: "ice", Region: "eu", Seats: 4})
		r.host(lobby.Listing{Name: "b", Game: "duel", Version: "2", Mode: "dm", Map: "ice", Region: "us", Seats: 3})
		r.host(lobby.Listing{Name: "c", Game: "race", Version: "1", Mode: "dm", Map: "sand", Region: "eu", Seats: 1})
		r.host(lobby.Listing{Name: "hidden", Game: "duel", Seats: 9, Private: true})
		for _, c := range []struct {
			filter      lobby.Filter
			query, want string
		}{
			{lobby.Filter{}, "", "[a b c]"},
			{lobby.Filter{Game: "duel"}, "game=duel", "[a b]"},
			{lobby.Filter{Version: "1"}, "version=1", "[a c]"},
			{lobby.Filter{Mode: "dm", Map: "ice"}, "mode=dm&map=ice", "[b]"},
			{lobby.Filter{Region: "us"}, "region=us", "[b]"},
			{lobby.Filter{Free: 1}, "free=1", "[a b]"},
			{lobby.Filter{Free: 3}, "free=3", "[a]"},
			{lobby.Filter{Game: "chess"}, "game=chess", "[]"},
		} {
			var page lobby.Page
			_, body := r.get("/v1/matches?" + c.query)
			check(json.Unmarshal([]byte(body), &page))
			r.equal("HTTP "+c.query, names(page.Matches), c.want)
			r.equal("socket "+c.query, names(r.listed(c.filter)), c.want)
		}
	})
}

func TestPagesCoverEachMatchOnce(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		var want []string
		for i := range 40 {
			l := lobby.Listing{Game: "duel", Name: fmt.Sprintf("%02d", i), Seats: 2, Dedicated: true}
			if i%8 == 0 { // the index cannot tell three seats from two
				l.Seats, want = 3, append(want, l.Name)
			}
			r.host(l)
		}
		var found []lobby.Match
		for p, f := r.peer(), (lobby.Filter{Free: 3, Limit: 2}); ; {
			page := must(p.List(r.Context(), f))
			found = append(found, page.Matches...)
			if len(page.Matches) > f.Limit {
				t.Fatalf("a page has %d", len(page.Matches))
			}
			f.After = page.Next
			if f.After == "" {
				break
			}
		}
		r.equal("matches", names(found), want)
	})
}

func TestLiveEntriesStayAndDeadOnesGo(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		named := func(name string) lobby.Listing { return lobby.Listing{Game: "duel", Name: name, Seats: 2} }
		r.host(named("alive"))
		frozen, _ := r.host(named("frozen"))
		crashed, crash := r.host(named("crashed"))
		quitter, quit := r.host(named("quit"))
		guest := r.join(lobby.Request{Match: quit.ID})
		frozen.conn.silence(14 * time.Second)
		crashed.Abandon()
		quitter.Close()
		r.wait(0)
		r.equal("at once", names(r.listed(lobby.Filter{})), "[alive frozen]")
		r.refuses(lobby.ErrEnded)(nil, guest.State().Err)
		r.refuses(lobby.ErrUnavailable)(guest.Join(r.Context(), lobby.Request{Match: crash.ID}))
		r.wait(13 * time.Second)
		r.equal("after a silence", names(r.listed(lobby.Filter{})), "[alive]")
		r.wait(10 * time.Minute)
		r.equal("after it thaws", names(r.listed(lobby.Filter{})), "[alive frozen]")
		r.refuses(lobby.ErrNotFound)(guest.Find(r.Context(), crash.ID))
	})
}

func TestOnlyTheHostChangesAnEntry(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		host, m := r.host(duel())
		changed := lobby.Listing{Game: "other", Name: "renamed", Seats: 4, Private: true}
		guest := r.raw()
		guest.login(newKey())
		grant := guest.ask(message{Op: "join", Request: &lobby.Request{Match: m.ID}}).Grant
		r.refuses(lobby.ErrForbidden)(nil, guest.ask(message{Op: "update", Listing: &changed}).Error)
		guest.ask(message{Op: "resume", Grant: grant, Listing: &changed})
		guest.ask(message{Op: "leave"})
		r.equal("after the guest", must(host.Find(r.Context(), m.ID)).Listing, duel())

		check(host.Update(changed, keys(host)))
		r.wait(time.Second)
		m = must(host.Find(r.Context(), m.ID))
		r.equal("after the host", m.Listing, lobby.Listing{Game: "duel", Name: "renamed", Seats: 4})
		r.equal("players and free seats", []int{m.Players, m.Free}, "[1 3]")
	})
}

func TestDedicatedServerIsLocatedAndKeepsItsLink(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		l := lobby.Listing{Game: "duel", Seats: 2, Dedicated: true, Address: ":7777", Page: "http://0.0.0.0:7777/"}
		config := lobby.Config{Key: newKey()}
		first := must(r.connect(config))
		before := must(first.Host(r.Context(), l))
		r.equal("where", []any{before.Listing.Address, before.Listing.Page, before.Free},
			"[192.0.2.1:7777 http://192.0.2.1:7777/ 2]")
		if twin := must(must(r.connect(config)).Host(r.Context(), l)); twin.ID == before.ID {
			t.Fatal("a second server with the same key took a live match's id")
		}
		first.Close()
		after := must(must(r.connect(config)).Host(r.Context(), l))
		if after.ID != before.ID || after.Epoch <= before.Epoch {
			t.Fatalf("%+v came back as %+v", before, after)
		}
	})
}

func TestPrivateMatchTakesItsCodeHoweverTyped(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		_, m := r.host(lobby.Listing{Game: "duel", Seats: 2, Private: true})
		r.refuses(lobby.ErrNotFound)(r.peer().Quick(r.Context(), lobby.Filter{Game: "duel"}, nil))
		typed := strings.NewReplacer("0", "o", "1", "l").Replace(strings.ToLower(m.ID[:4] + "-" + m.ID[4:] + " "))
		r.equal("joined", r.join(lobby.Request{Match: typed}).State().Match.ID, m.ID)
	})
}

func TestPasswordIsAskedAndNeverShown(t *testing.T) {
	run(t, server.Config{}, func(r *rig) {
		_, m := r.host(lobby.Listing{Game: "duel", Seats: 3, Password: "swordfish"})
		guest := r.peer()
		r.refuses(lobby.ErrNotFound)(guest.Quick(r.Context(), lobby.Filter{Game: "duel"}, nil))
		for _, guess := range []string{"", "trout"} {
			request := lobby.Request{Match: m.ID, Password: guess, Resume: true}
			r.refuses(lobby.ErrPassword)(guest.Join(r.Context(), request))
		}
		must(guest.Join(r.Context(), lobby.Request{Match: m.ID, Password: "swordfish"}))
		_, body := r.get("/v1/matches")
		if strings.Contains(body, "swordfish") || !strings.Contains(body, `"locked":true`) {
			t.Fatal(body)
		}
	})
}
