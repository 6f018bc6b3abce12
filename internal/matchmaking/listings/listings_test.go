package listings_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/riposte-net/riposte/internal/matchmaking/listings"
	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

var duel = lobby.Listing{
	Game: "duel", Version: "7", Name: "Zoë's", Mode: "ctf", Map: "pit", Region: "eu", Seats: 4, Bots: 1,
	Address: "192.0.2.9:7777", Page: "https://duel.example/", Password: "swordfish", Private: true, Dedicated: true,
}

func hosted(t testing.TB, seated int) lobby.Match {
	m, err := listings.New(duel, transport.PublicKey{1})
	m.ID = "id"
	if err == nil {
		m, err = listings.Revise(m, duel, seated)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func read(fields ...listings.Field) (lobby.Match, error) {
	values := map[string]string{}
	for _, f := range fields {
		values[f.Key] = f.Value
	}
	return listings.Read("id", func(key string) string { return values[key] })
}

func TestANoticeHoldsAllButThePassword(t *testing.T) {
	want := hosted(t, 3)
	fields := listings.Write(want)
	if got, err := read(fields...); err != nil || got != want || !got.Locked || got.Free != 1 {
		t.Errorf("read %v (%v), want %v", got, err, want)
	}
	if strings.Contains(fmt.Sprint(fields, want), duel.Password) {
		t.Error("the password is shown")
	}
	if _, err := read(fields[:len(fields)-1]...); !errors.Is(err, lobby.ErrNotFound) {
		t.Errorf("half a notice gave %v", err)
	}
}

func TestAStrangersNoticeIsHeldToTheLimits(t *testing.T) {
	for key, value := range map[string]string{
		"name": "a\nb", "map": strings.Repeat("x", 65), "seats": "many", "players": "-1", "bots": "99999",
		"key": "short", "page": "javascript:alert(1)", "address": "nowhere", "game": "",
	} {
		_, err := read(append(listings.Write(hosted(t, 0)), listings.Field{Key: key, Value: value})...)
		if !errors.Is(err, lobby.ErrInvalid) {
			t.Errorf("%s=%q gave %v", key, value, err)
		}
	}
}

func TestPagesCoverThePublicMatchesOnceInOrder(t *testing.T) {
	var all []lobby.Match
	for _, id := range "ecadb" {
		all = append(all, lobby.Match{ID: string(id), Listing: lobby.Listing{Private: id == 'c'}})
	}
	first := listings.Page(lobby.Filter{Limit: 3}, slices.Clone(all))
	last := listings.Page(lobby.Filter{Limit: 3, After: first.Next}, all)
	ids := ""
	for _, m := range slices.Concat(first.Matches, last.Matches) {
		ids += m.ID
	}
	if ids != "abde" || first.Next != "d" || last.Next != "" {
		t.Errorf("the pages are %v and %v", first, last)
	}
}

func TestAFullOrLockedMatchIsRefusedEarly(t *testing.T) {
	for request, want := range map[lobby.Request]error{
		{}: lobby.ErrPassword, {Password: "x"}: lobby.ErrFull, {Password: "x", Spectator: true}: nil, {Resume: true}: nil,
	} {
		if _, err := listings.Admit(hosted(t, 4), request); !errors.Is(err, want) {
			t.Errorf("%+v gave %v, want %v", request, err, want)
		}
	}
}

// Any Steam user can write a lobby's keys and values. What is read from them is within the limits, is safe to show, and
// is a notice that a host could have written.
func FuzzListing(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	sound := listings.Write(hosted(f, 3))
	for i, field := range sound {
		f.Add(uint8(i), field.Value, uint8(i+1), "1")
	}
	f.Fuzz(func(t *testing.T, i uint8, first string, j uint8, second string) {
		fields := slices.Clone(sound)
		fields[int(i)%len(fields)].Value, fields[int(j)%len(fields)].Value = first, second
		m, err := read(fields...)
		if err != nil {
			if m != (lobby.Match{}) {
				t.Fatalf("a refused notice gave %+v", m)
			}
			return
		}
		l := m.Listing
		if l.Check() != nil || l.Migrate || m.HostKey == (transport.PublicKey{}) || m.Free < 0 || m.Free > l.Seats ||
			strings.ContainsFunc(l.Game+l.Name+l.Mode+l.Map+l.Region+l.Address+l.Page, unicode.IsControl) {
			t.Fatalf("read %+v", m)
		}
		if again, err := read(listings.Write(m)...); err != nil || again != m {
			t.Fatalf("%+v, written again, is %+v (%v)", m, again, err)
		}
	})
}
