//go:build !js

package server_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/lobby/server"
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
	"messages reach a topic's subscribers in order": func(t *testing.T, s server.Store) {
		leaver, stayer := make(chan string, 9), make(chan string, 9)
		cancel := must(s.Subscribe(t.Context(), "a", func(m []byte) { leaver <- string(m) }))
		defer must(s.Subscribe(t.Context(), "a", func(m []byte) { stayer <- string(m) }))()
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
	if r.Value, r.Tags, r.Expires = []byte(key), tags, time.Now().Add(life); !must(s.Swap(t.Context(), r)) {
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
	defer time.Sleep(time.Millisecond)
	return s.Store.Get(ctx, key)
}
