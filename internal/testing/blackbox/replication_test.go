package blackbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestRowsAreCreatedUpdatedAndDestroyed(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet))
	crates := &m.World().Crates
	below := crates.Spawn(crate{Label: "größer"})
	id := crates.Spawn(crate{Pos: geom.V2(1, 2), Under: below})
	seen := func(want crate) func() bool {
		return func() bool { c, ok := m.View(0).Crates.Get(id); return ok && c == want }
	}
	m.RunUntil(time.Second, seen(crate{Pos: geom.V2(1, 2), Under: below}))
	if c, _ := m.View(0).Crates.Get(below); c.Label != "größer" {
		t.Fatalf("the crate that the reference leads to is %+v", c)
	}

	crates.Edit(id).Label = "opened"
	m.RunUntil(time.Second, seen(crate{Pos: geom.V2(1, 2), Under: below, Label: "opened"}))

	crates.Remove(id)
	m.RunUntil(time.Second, func() bool { _, ok := m.View(0).Crates.Get(id); return !ok })
	mustConverge(t, m)
}

func TestChangeSurvivesLossOfItsOnlyPacket(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	m.Link(0).DropNextDown(1)
	m.World().Door.Edit().Open = true
	m.Run(time.Second)
	if !m.View(0).Door.Get().Open {
		t.Fatal("the client never saw the door open")
	}
}

func TestChangeThatIsUndoneBeforeItsAcknowledgementIsUndoneOnTheClient(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=300ms"))
	m.Run(time.Second)
	m.World().Door.Edit().Open = true
	m.Run(100 * time.Millisecond)
	m.World().Door.Edit().Open = false
	m.RunUntil(time.Second, func() bool { return m.View(0).Door.Get().Open })
	m.RunUntil(time.Second, func() bool { return !m.View(0).Door.Get().Open })
}

func TestOnlyChangesCostBytes(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	bytesPerSnapshot := func(each func()) float64 {
		m.Run(2 * time.Second)
		before := m.Client(0).Stats()
		for range 120 {
			each()
			m.Step()
		}
		after := m.Client(0).Stats()
		return float64(after.BytesReceived-before.BytesReceived) / float64(after.Snapshots-before.Snapshots)
	}
	empty := bytesPerSnapshot(func() {})
	var id riposte.ID
	for i := range 1000 {
		id = m.World().Crates.Spawn(crate{Pos: geom.V2(float64(i), 0), Label: "twenty bytes of text"})
	}
	idle := bytesPerSnapshot(func() {})
	moving := bytesPerSnapshot(func() { m.World().Crates.Edit(id).Pos.Y++ })
	if idle > empty+1 || moving <= idle || moving > idle+4 {
		t.Fatalf("a snapshot takes %.1f bytes, %.1f with 1,000 idle crates and %.1f when one moves", empty, idle, moving)
	}
}

func TestLateJoinerGetsALargeWorld(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet), ripostetest.Bots())
	for i := range 5000 {
		m.World().Crates.Spawn(crate{Pos: geom.V2(float64(i), 0), Label: fmt.Sprint("crate ", i)})
	}
	m.Run(5 * time.Second)
	late := m.Join()
	m.RunUntil(20*time.Second, func() bool { return m.View(late).Crates.Len() == 5000 })
	mustConverge(t, m)
}

func TestReusedSlotGetsANewID(t *testing.T) {
	g := newGame()
	g.Configure = func(w *world) { w.Crates.SetLimit(1) }
	m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
	old := m.World().Crates.Spawn(crate{Label: "old"})
	m.RunUntil(time.Second, func() bool { return m.View(0).Crates.Len() == 1 })
	m.World().Crates.Remove(old)
	id := m.World().Crates.Spawn(crate{Pos: geom.V2(100, 0)})
	if m.World().Crates.Edit(old) != nil {
		t.Fatal("the old id reaches the new crate")
	}
	m.RunUntil(time.Second, func() bool {
		if c, ok := m.View(0).Crates.Get(old); ok && c != (crate{Label: "old"}) {
			t.Fatalf("the old crate was drawn as %+v", c)
		}
		c, ok := m.View(0).Crates.Get(id)
		return ok && c == crate{Pos: geom.V2(100, 0)}
	})
}

func TestEachAudienceGetsOnlyItsFields(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(2))
	*m.World().Runners.Edit(m.ID(0)) = runner{Pos: geom.V2(1+5.0/256, 0), Held: 3, Secret: 9}
	m.Run(2 * time.Second)
	if got, want := runnerOf(t, m, 0, 0), (runner{Pos: geom.V2(1+5.0/256, 0), Held: 3}); got != want {
		t.Errorf("the owner sees %+v, want %+v", got, want)
	}
	if got, want := runnerOf(t, m, 1, 0), (runner{Pos: geom.V2(1, 0)}); got != want {
		t.Errorf("the other player sees %+v, want %+v", got, want)
	}
}

func TestMatchConvergesOnBadLinks(t *testing.T) {
	for seed, net := range []string{badNet, "rtt=400ms,jitter=150ms,loss=25%,dup=10%,reorder=10%", "rtt=3s"} {
		t.Run(net, func(t *testing.T) {
			m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(4), ripostetest.Bots(), ripostetest.Net(net),
				ripostetest.Seed(uint64(seed)), ripostetest.Config(riposte.AuthorityConfig{Timeout: time.Minute}))
			m.World().Door.Edit().DartsFlyOn = 25
			m.Run(20 * time.Second)
			mustConverge(t, m)
			if r, _ := m.World().Runners.Get(m.ID(0)); r.Throws < 50 {
				t.Errorf("only %d of some 120 throws reached the authority", r.Throws)
			}
		})
	}
}

func TestMatchRecoversFromAnOutageInEitherDirection(t *testing.T) {
	for name, cut := range map[string]func(ripostetest.Link){
		// Both last about seven seconds: a sender that hears nothing back sends fewer packets.
		"up":   func(l ripostetest.Link) { l.DropNextUp(400) },
		"down": func(l ripostetest.Link) { l.DropNextDown(140) },
	} {
		t.Run(name, func(t *testing.T) {
			m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(2), ripostetest.Bots(), ripostetest.Net("rtt=80ms"))
			m.World().Door.Edit().DartsFlyOn = 25
			m.Run(time.Second)
			cut(m.Link(0))
			m.Run(9 * time.Second)
			before := m.Client(0).Stats()
			m.Run(time.Second)
			if after := m.Client(0).Stats(); after.Snapshots < before.Snapshots+29 || after.Corrections != before.Corrections {
				t.Errorf("play has not settled: from %+v to %+v", before, after)
			}
			mustConverge(t, m)
		})
	}
}

func TestLevelIsSentOnceAndChangesWithoutReconnecting(t *testing.T) {
	first, second := strings.Repeat("hills ", 50_000), "plains"
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet), ripostetest.Bots(),
		ripostetest.Setup(func(w *world) error { return w.Terrain.Set([]byte(first)) }))
	id := m.ID(0)
	change := func(to string) (bytes uint64) {
		before := m.Client(0).Stats().BytesReceived
		if err := m.World().Terrain.Set([]byte(to)); err != nil {
			t.Fatal(err)
		}
		m.RunUntil(10*time.Second, func() bool { return m.Frame(0) != nil && m.View(0).Terrain.Get().Data == to })
		return m.Client(0).Stats().BytesReceived - before
	}
	if m.View(0).Terrain.Get().Data != first {
		t.Fatal("the first view lacks the level")
	}
	change(second)
	if bytes := change(first); bytes > 5000 {
		t.Errorf("going back to a level that the client has took %d bytes", bytes)
	}
	if err := m.World().Terrain.Set([]byte("broken")); err == nil || m.World().Terrain.Get().Data != first {
		t.Errorf("a broken level gave %v, and must leave the old one", err)
	}
	m.Run(time.Second)
	if m.ID(0) != id {
		t.Errorf("the player's id changed from %d to %d", id, m.ID(0))
	}
	mustConverge(t, m)
}

func TestLevelThatChangesDuringItsDownloadIsFollowed(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet))
	var last string
	for i := range 30 {
		last = strings.Repeat(fmt.Sprint(i%3), 20_000)
		if err := m.World().Terrain.Set([]byte(last)); err != nil {
			t.Fatal(err)
		}
		m.Run(time.Duration(i) * 15 * time.Millisecond)
	}
	m.RunUntil(10*time.Second, func() bool { return m.Frame(0) != nil && m.View(0).Terrain.Get().Data == last })
	mustConverge(t, m)
}
