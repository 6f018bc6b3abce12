package bot

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/transport"
)

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// recordBrawl records sixteen bots, and returns the replay, its size, and the live match's hash at every tick.
func recordBrawl(length time.Duration) (_ *riposte.Replay[rules.World], size int, hashes []uint64) {
	game := rules.Game()
	game.Bot = regular.Play
	a := sure(riposte.NewAuthority(game, riposte.AuthorityConfig{Seed: 1}))
	sure(0, a.World().Open(sure(maps.Load("highfall")).Map, rules.Settings{Mode: rules.Deathmatch, TimeLimit: length}))
	for range 16 {
		sure(a.AddBot(""))
	}
	var file bytes.Buffer
	recording := sure(a.Record(&file))
	for range 60 * length / time.Second {
		a.Update(a.NextTick().Add(time.Nanosecond), func(transport.Packet) {})
		hashes = append(hashes, sure(a.Hash()))
	}
	sure(0, recording.Close())
	return sure(riposte.NewReplay(game, file.Bytes())), file.Len(), hashes
}

func checkHashes(t testing.TB, r *riposte.Replay[rules.World], hashes []uint64) {
	for i, want := range hashes {
		if sure(r.Hash(riposte.Tick(i+1))) != want {
			t.Fatalf("the replay differs from the match at tick %d", i+1)
		}
	}
}

func TestReplayEqualsABrawlHashForHash(t *testing.T) {
	r, _, hashes := recordBrawl(12 * time.Second)
	checkHashes(t, r, hashes)
	hits := 0
	for moment := 1.0; moment < float64(len(hashes)); moment += 2.5 {
		for range sure(r.Frame(moment, 1)).World.Hits.All() {
			hits++
		}
	}
	if hits == 0 {
		t.Error("the replay shows no hits")
	}
}

func BenchmarkSeekInTenMinutes(b *testing.B) {
	r, size, hashes := recordBrawl(10 * time.Minute)
	checkHashes(b, r, hashes)
	var worst time.Duration
	for random := rand.New(rand.NewPCG(1, 2)); b.Loop(); {
		start := time.Now()
		sure(r.Frame(random.Float64()*float64(len(hashes)), 1))
		worst = max(worst, time.Since(start))
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
	b.ReportMetric(float64(size)/1e6, "MB")
}
