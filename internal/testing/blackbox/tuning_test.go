package blackbox

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
)

// A habit is where a crate goes next.
type habit func(r *rand.Rand, at geom.Vec2) geom.Vec2

// hop goes to one of a few places, which the plain code cannot know.
func hop(r *rand.Rand, at geom.Vec2) geom.Vec2 {
	return geom.V2([]float64{-9001, -77, 3003, 8765}[r.IntN(4)], at.Y)
}

func shiver(r *rand.Rand, at geom.Vec2) geom.Vec2 {
	return geom.V2(at.X, at.Y+float64(r.IntN(3)-1)/16)
}

// gameOfHabit has some crates, which move at each tick as *h then says.
func gameOfHabit(crates int, h *habit) *game {
	g := newGame()
	g.Step = func(s *sim) {
		for s.World.Crates.Len() < crates {
			s.World.Crates.Spawn(crate{})
		}
		for id, c := range s.World.Crates.All() {
			s.World.Crates.Edit(id).Pos = (*h)(s.Rand(), c.Pos)
		}
	}
	return g
}

func hoppingGame() *game { return gameOfHabit(40, new(habit(hop))) }

// bytesIn returns what a player is sent in some time.
func bytesIn(m *match, player int, d time.Duration) float64 {
	before := m.Client(player).Stats().BytesReceived
	m.Run(d)
	return float64(m.Client(player).Stats().BytesReceived - before)
}

func awaitModel(m *match) {
	old := sharedModel(m.Authority())
	m.RunUntil(30*time.Second, func() bool { return sharedModel(m.Authority()) != old })
}

func TestBytesFallOnceTheMatchHasAModel(t *testing.T) {
	m := ripostetest.NewMatch(t, hoppingGame(), ripostetest.Net("rtt=50ms"))
	plain := bytesIn(m, 0, time.Second)
	m.Run(2 * time.Second)
	late := m.Join()
	m.Run(500 * time.Millisecond)
	for _, player := range []int{0, late} {
		if fitted := bytesIn(m, player, time.Second); fitted > plain/2 {
			t.Errorf("player %d gets %v bytes a second, and the plain code took %v", player, fitted, plain)
		}
	}
	mustConverge(t, m)
}

func TestBytesOfFilteredRowsFallToo(t *testing.T) {
	for name, filter := range map[string]func(*riposte.Table[crate]){
		"Filter": (*riposte.Table[crate]).Filter, "FilterForBandwidth": (*riposte.Table[crate]).FilterForBandwidth,
	} {
		g := hoppingGame()
		g.Configure = func(w *world) { filter(&w.Crates) }
		g.Interest = func(s *riposte.Survey[world]) {
			for range s.Viewers() {
				for id := range s.World.Crates.All() {
					s.World.Crates.Show(id, riposte.Relevance{})
				}
			}
		}
		m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=50ms"))
		plain := bytesIn(m, 0, time.Second)
		m.Run(2 * time.Second)
		if fitted := bytesIn(m, 0, time.Second); fitted > plain/2 {
			t.Errorf("with %s a second takes %v bytes, and took %v in the plain code", name, fitted, plain)
		}
		if shared := sharedModel(m.Authority()) != nil; shared != (name == "FilterForBandwidth") {
			t.Errorf("with %s, the match has a shared model: %v", name, shared)
		}
		mustConverge(t, m)
	}
}

func TestModelIsRefittedWhenTheGameChanges(t *testing.T) {
	h := habit(shiver)
	m := ripostetest.NewMatch(t, gameOfHabit(40, &h))
	awaitModel(m)
	h = hop
	stale := bytesIn(m, 0, time.Second)
	awaitModel(m)
	m.Run(500 * time.Millisecond)
	if fresh := bytesIn(m, 0, time.Second); fresh > stale/2 {
		t.Errorf("a second takes %v bytes in the new model, and took %v in the old", fresh, stale)
	}
	mustConverge(t, m)
}

func TestModelStaysWhileANewOneWouldNotRepay(t *testing.T) {
	m := ripostetest.NewMatch(t, gameOfHabit(10, new(habit(hop))))
	m.Run(10 * time.Second)
	settled := sharedModel(m.Authority())
	m.Run(80 * time.Second)
	if settled == nil || sharedModel(m.Authority()) != settled {
		t.Error("a game that never changed got no model, or got another")
	}
}

func TestSwitchOfModelSurvivesWhateverMeetsIt(t *testing.T) {
	changeLevel := func(m *match) { _ = m.World().Terrain.Set([]byte("another")) }
	for name, disturb := range map[string]func(*match){
		"lost packets down": func(m *match) { m.Link(0).DropNextDown(20) },
		"lost packets up":   func(m *match) { m.Link(0).DropNextUp(40) },
		"reordering":        func(m *match) { m.Link(0).Set("rtt=200ms,jitter=90ms,reorder=30%,dup=20%,loss=10%") },
		"a change of level": changeLevel,
		"a late join":       func(m *match) { m.Join() },
	} {
		// The model is on its way, then its confirmation, and then the first snapshots in it.
		for _, ticks := range []int{0, 4, 8} {
			t.Run(fmt.Sprint(name, " after ", ticks), func(t *testing.T) {
				m := ripostetest.NewMatch(t, hoppingGame(), ripostetest.Net("rtt=100ms"))
				plain := bytesIn(m, 0, time.Second)
				for awaitModel(m); ticks > 0; ticks-- {
					m.Step()
				}
				disturb(m)
				m.Run(time.Second)
				m.Link(0).Set("rtt=100ms")
				m.Run(time.Second)
				if m.Client(0).Err() != nil {
					t.Fatal(m.Client(0).Err())
				}
				if fitted := bytesIn(m, 0, time.Second); fitted > plain/2 {
					t.Errorf("a second takes %v bytes, and took %v in the plain code", fitted, plain)
				}
				mustConverge(t, m)
			})
		}
	}
}

// A recording is digests of what an authority sent and of what its client drew.
type recording struct {
	packets, views string
	bytes          int
}

// record joins an authority and a client by hand, since a Match does all chores and hides the packets.
func record(t *testing.T, seed byte, chores func(chore func())) (r recording) {
	t.Helper()
	g, chance, server := hoppingGame(), rand.NewChaCha8([32]byte{seed}), transport.Addr{Via: 1}
	hosted := riposte.AuthorityConfig{}
	private.Edit(&hosted).Transport.Rand = chance
	a, err := riposte.NewAuthority(g, hosted)
	if err != nil {
		t.Fatal(err)
	}
	joined := riposte.ClientConfig{Server: server}
	private.Edit(&joined).Transport.Rand = chance
	c, err := riposte.NewClient(g, joined)
	if err != nil {
		t.Fatal(err)
	}
	packets, views := sha256.New(), sha256.New()
	for now := time.Unix(1e9, 0); a.Tick() < 300; now = a.NextTick() {
		a.Update(now, func(p transport.Packet) {
			packets.Write(p.Data)
			r.bytes += len(p.Data)
			c.Receive(p)
		})
		if chore := a.Chore(); chore != nil {
			chores(chore)
		}
		if v := c.Frame(now, right); v != nil {
			for id, crate := range v.World.Crates.All() {
				fmt.Fprintln(views, id, crate.Pos)
			}
		}
		c.Flush(now, a.Receive)
	}
	if stats := c.Stats(); stats.Snapshots < 140 || c.Err() != nil {
		t.Fatalf("the client got %d snapshots, and the error %v", stats.Snapshots, c.Err())
	}
	r.packets, r.views = string(packets.Sum(nil)), string(views.Sum(nil))
	return r
}

func atOnce(chore func()) { chore() }

func TestSameSeedGivesTheSamePackets(t *testing.T) {
	first, again, other := record(t, 1, atOnce), record(t, 1, atOnce), record(t, 2, atOnce)
	if first != again || first.packets == other.packets {
		t.Errorf("seed 1 gave %x and %x, and seed 2 gave %x", first.packets, again.packets, other.packets)
	}
}

func TestMatchPlaysTheSameWheneverItsChoresAreDone(t *testing.T) {
	prompt, never := record(t, 1, atOnce), record(t, 1, func(func()) {})
	if never.views != prompt.views || never.bytes <= prompt.bytes {
		t.Errorf("without chores the views differ, or the match took %d bytes against %d", never.bytes, prompt.bytes)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	if record(t, 1, workers.Go).views != prompt.views {
		t.Error("with chores on another goroutine, the views differ")
	}
}
