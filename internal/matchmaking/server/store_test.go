//go:build !js

package server_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

func TestMemoryIsAStore(t *testing.T) {
	for name, story := range storeStories {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { story(t, server.NewMemory()) })
		})
	}
}

// storeStories hold for any Store that starts empty, in real time or virtual.
var storeStories = map[string]func(*testing.T, server.Store){
	"concurrent swaps lose no change": func(t *testing.T, s server.Store) {
		var writers sync.WaitGroup
		for range 50 {
			writers.Go(func() {
				for swapped := false; !swapped; {
					r := must(s.Get(t.Context(), "counter"))
					n, _ := strconv.Atoi(string(r.Value))
					r.Value, r.Expires = []byte(strconv.Itoa(n+1)), time.Now().Add(time.Hour)
					swapped = must(s.Swap(t.Context(), r))
				}
			})
		}
		writers.Wait()
		if got := string(must(s.Get(t.Context(), "counter")).Value); got != "50" {
			t.Fatalf("50 writers counted to %s", got)
		}
	},
	"a record expires, and its revision is never good again": func(t *testing.T, s server.Store) {
		put(t, s, "a", time.Second, "x")
		old := must(s.Get(t.Context(), "a"))
		time.Sleep(2100 * time.Millisecond)
		if must(s.Get(t.Context(), "a")).Revision != 0 || scan(t, s, "", 9, "x") != "" ||
			must(s.Count(t.Context(), "x")) != 0 {
			t.Fatal("the record outlived its time")
		}
		put(t, s, "a", time.Hour)
		if old.Revision == 0 || must(s.Swap(t.Context(), old)) {
			t.Fatal("a revision from before it expired was taken")
		}
	},
	"a scan follows tags as they change": func(t *testing.T, s server.Store) {
		for _, key := range []string{"d", "b", "a", "c", "e"} {
			put(t, s, key, time.Hour, "x", "y")
		}
		put(t, s, "b", time.Hour, "x")
		put(t, s, "e", time.Hour, "y", "z")
		got := []string{
			scan(t, s, "", 9, "x"), scan(t, s, "", 9, "x", "y"), scan(t, s, "a", 1, "x", "y"),
			scan(t, s, "", 9, "x", "z"), strconv.Itoa(must(s.Count(t.Context(), "y"))),
		}
		if want := []string{"abcd", "acd", "c", "", "4"}; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	},
	"a scan finds the few among many": func(t *testing.T, s server.Store) {
		for i := range 1200 {
			tags := []string{[]string{"even", "odd"}[i%2]}
			if i%599 == 0 {
				tags = []string{"even", "odd"}
			}
			put(t, s, fmt.Sprintf("%04d.", i), time.Hour, tags...)
		}
		if got := scan(t, s, "", 9, "odd", "even"); got != "0000.0599.1198." {
			t.Fatalf("got %q", got)
		}
	},
	"a record comes back as it was stored": func(t *testing.T, s server.Store) {
		want := server.Record{
			Key: "a b/\x00é", Value: []byte("\x00\xff\r\n"), Tags: []string{`map="<é>"`, "", "*"},
			Expires: time.Now().Add(time.Hour).Truncate(time.Millisecond),
		}
		must(s.Swap(t.Context(), want))
		got := must(s.Get(t.Context(), want.Key))
		want.Revision = got.Revision
		if fmt.Sprint(got) != fmt.Sprint(want) ||
			scan(t, s, "", 9, want.Tags...) != string(want.Value) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	},
	"a swap is announced only if it asks to be and succeeds": func(t *testing.T, s server.Store) {
		heard := make(chan string, 9)
		defer must(s.Subscribe(t.Context(), "a", func(m []byte) { heard <- "<" + string(m) + ">" }, func() {}))()
		put(t, s, "a", time.Hour)
		r := must(s.Get(t.Context(), "a"))
		r.Announce = true
		first, second := must(s.Swap(t.Context(), r)), must(s.Swap(t.Context(), r))
		check(s.Publish(t.Context(), "a", []byte("end")))
		if got := <-heard + <-heard; got != "<><end>" || !first || second {
			t.Fatalf("heard %q of swaps that gave %v and %v", got, first, second)
		}
	},
	"messages reach a topic's subscribers in order": func(t *testing.T, s server.Store) {
		leaver, stayer := make(chan string, 9), make(chan string, 9)
		cancel := must(s.Subscribe(t.Context(), "a", func(m []byte) { leaver <- string(m) }, func() {}))
		defer must(s.Subscribe(t.Context(), "a", func(m []byte) { stayer <- string(m) }, func() {}))()
		check(s.Publish(t.Context(), "b", []byte("astray")))
		check(s.Publish(t.Context(), "a", []byte("1")))
		first := <-leaver
		cancel()
		check(s.Publish(t.Context(), "a", []byte("2")))
		if got := first + <-stayer + <-stayer; got != "112" || len(leaver) > 0 {
			t.Fatalf("got %q, and %d after cancelling", got, len(leaver))
		}
	},
}

func put(t *testing.T, s server.Store, key string, life time.Duration, tags ...string) {
	r := must(s.Get(t.Context(), key))
	r.Value, r.Tags, r.Expires = []byte(key), tags, time.Now().Add(life)
	if !must(s.Swap(t.Context(), r)) {
		t.Fatalf("%s was not stored", key)
	}
}

func scan(t *testing.T, s server.Store, after string, limit int, tags ...string) (values string) {
	for _, r := range must(s.Scan(t.Context(), tags, after, limit)) {
		values += string(r.Value)
	}
	return values
}

// A slowStore takes a while over each read, so that changes overlap.
type slowStore struct{ server.Store }

func (s slowStore) Get(ctx context.Context, key string) (server.Record, error) {
	defer linger(ctx)
	return s.Store.Get(ctx, key)
}

func (s slowStore) Scan(ctx context.Context, tags []string, after string, limit int) ([]server.Record, error) {
	defer linger(ctx)
	return s.Store.Scan(ctx, tags, after, limit)
}

func linger(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Millisecond):
	}
}
