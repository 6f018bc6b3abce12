//go:build e2e && unix

package server_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/riposte-net/riposte/internal/matchmaking/redis"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/testing/redistest"
)

func openRedis(t *testing.T, url string) *redis.Store {
	s := must(redis.Open(t.Context(), redis.Config{URL: url, Key: ed25519.NewKeyFromSeed(make([]byte, 32))}))
	t.Cleanup(func() { s.Close() })
	return s
}

func TestRedisIsAStore(t *testing.T) {
	for name, story := range storeStories {
		t.Run(name, func(t *testing.T) { story(t, openRedis(t, redistest.Start(t).URL())) })
	}
}

const suiteRedis = "RIPOSTE_TEST_REDIS"

func init() {
	if url := os.Getenv(suiteRedis); url != "" {
		usualLobbies, newBacking = 2, func(t *testing.T) backing { return newPortal(t, url).backing }
	}
}

// Every story of the rig is told again in another process, to two lobbies on one Redis.
func TestTheWholeSuiteHoldsOnRedis(t *testing.T) {
	var names []string
	for _, file := range must(filepath.Glob("*_test.go")) {
		source := string(must(os.ReadFile(file)))
		for _, m := range regexp.MustCompile(`(?m)^func (Test\w+)`).FindAllStringSubmatch(source, -1) {
			if !strings.Contains(source, "e2e") && strings.Contains(source, "*rig") {
				names = append(names, m[1])
			}
		}
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0],
		"-test.v", "-test.timeout=2m", "-test.run=^("+strings.Join(names, "|")+")$")
	cmd.Env = append(os.Environ(), suiteRedis+"="+redistest.Start(t).URL())
	out, err := cmd.CombinedOutput()
	passed := strings.Count(string(out), "\n--- PASS")
	t.Logf("%d tests passed", passed)
	if err != nil || passed != len(names) || passed == 0 {
		t.Fatalf("of %d: %v\n%s", len(names), err, out)
	}
}

// A portal lets lobbies in virtual time use a real Redis. Each call is made by a goroutine outside, while virtual time
// stands still, and what it published is delivered before it returns. Redis cannot follow that clock, so the portal
// also expires records: the store's own stories test that Redis does.
type portal struct {
	stores []*redis.Store
	admin  *goredis.Client
	fence  string // a topic of its own, on which a message follows all that were published before
	calls  chan func(context.Context)
	done   chan struct{} // takes a call's end, and a fence's arrival

	calling sync.Mutex
	expires map[string]time.Time

	mu      sync.Mutex
	arrived []func()
}

func newPortal(t *testing.T, url string) *portal {
	p := &portal{
		stores: []*redis.Store{openRedis(t, url), openRedis(t, url)},
		admin:  goredis.NewClient(must(goredis.ParseURL(url))), fence: rand.Text(),
		calls: make(chan func(context.Context)), done: make(chan struct{}, 2), expires: map[string]time.Time{},
	}
	for _, s := range p.stores {
		must(s.Subscribe(t.Context(), p.fence, func([]byte) { p.done <- struct{}{} }, func() {}))
	}
	go func() {
		for call := range p.calls {
			call(context.Background())
			p.done <- struct{}{}
		}
	}()
	t.Cleanup(func() { close(p.calls); p.admin.Close() })
	return p
}

func (p *portal) backing(lobbies int) (ends []server.Store) {
	p.call(false, func(ctx context.Context) { check(p.admin.FlushAll(ctx).Err()) })
	for _, s := range p.stores[:lobbies] {
		ends = append(ends, portalEnd{p, s})
	}
	return ends
}

func (p *portal) call(publishes bool, call func(context.Context)) {
	p.calling.Lock()
	defer p.calling.Unlock()
	now := time.Now()
	p.calls <- func(ctx context.Context) { p.expire(ctx, now); call(ctx) }
	<-p.done
	if !publishes {
		return
	}
	p.calls <- func(ctx context.Context) { check(p.stores[0].Publish(ctx, p.fence, nil)) }
	for range 1 + len(p.stores) {
		<-p.done
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, deliver := range p.arrived {
		deliver()
	}
	p.arrived = nil
}

func (p *portal) expire(ctx context.Context, now time.Time) {
	for key, expires := range p.expires {
		if !now.Before(expires) {
			r := must(p.stores[0].Get(ctx, key))
			r.Expires = time.Now().Add(-time.Second)
			must(p.stores[0].Swap(ctx, r))
			delete(p.expires, key)
		}
	}
}

// A portalEnd is one lobby's store.
type portalEnd struct {
	*portal
	store *redis.Store
}

func (e portalEnd) Get(_ context.Context, key string) (r server.Record, err error) {
	e.call(false, func(ctx context.Context) {
		r, err = e.store.Get(ctx, key)
		r.Expires = e.expires[key]
	})
	return r, err
}

func (e portalEnd) Swap(_ context.Context, r server.Record) (swapped bool, err error) {
	e.call(r.Announce, func(ctx context.Context) {
		lasting := r
		lasting.Expires = time.Now().Add(time.Hour)
		swapped, err = e.store.Swap(ctx, lasting)
		if swapped {
			e.expires[r.Key] = r.Expires
		}
	})
	return swapped, err
}

func (e portalEnd) Scan(_ context.Context, tags []string, after string, limit int) (found []server.Record, err error) {
	e.call(false, func(ctx context.Context) { found, err = e.store.Scan(ctx, tags, after, limit) })
	return found, err
}

func (e portalEnd) Count(_ context.Context, tag string) (n int, err error) {
	e.call(false, func(ctx context.Context) { n, err = e.store.Count(ctx, tag) })
	return n, err
}

func (e portalEnd) Publish(_ context.Context, topic string, message []byte) (err error) {
	e.call(true, func(ctx context.Context) { err = e.store.Publish(ctx, topic, message) })
	return err
}

func (e portalEnd) Subscribe(_ context.Context, topic string, deliver func([]byte), _ func()) (_ func(), err error) {
	var cancel func()
	e.call(false, func(ctx context.Context) {
		cancel, err = e.store.Subscribe(ctx, topic, func(message []byte) {
			e.mu.Lock()
			defer e.mu.Unlock()
			e.arrived = append(e.arrived, func() { deliver(message) })
		}, func() {})
	})
	return func() { e.call(false, func(context.Context) { cancel() }) }, err
}
