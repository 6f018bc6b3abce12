package bot

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte/ripostetest"
)

// newBout has two bots on clients and one on the authority.
func newBout(t *testing.T, options ...ripostetest.Option) *match {
	m := ripostetest.NewMatch(t, gameOf(Normal), append(options,
		ripostetest.Setup(open), ripostetest.Players(2), ripostetest.Bots(), ripostetest.Net("rtt=100ms,loss=2%"))...)
	addBot(t, m.Authority())
	return m
}

func (t *tally) blows() (n int) {
	for seat := range t.hits {
		n += t.hits[seat] + t.parries[seat]
	}
	return n
}

func TestCheckpointOnEveryTickChangesNothing(t *testing.T) {
	unbroken, rehearsed := newBout(t), newBout(t, ripostetest.Rehearse())
	seen := watch(rehearsed)
	for end := rehearsed.Now().Add(time.Minute); seen.blows() < 5 && rehearsed.Now().Before(end); {
		unbroken.Step()
		rehearsed.Step()
		want, _ := unbroken.Authority().Hash()
		if got, err := rehearsed.Authority().Hash(); got != want || err != nil {
			t.Fatalf("the worlds differ after tick %d (%v)", unbroken.Authority().Tick(), err)
		}
	}
	t.Logf("%d ticks, %d blows", rehearsed.Authority().Tick(), seen.blows())
	if seen.blows() < 5 {
		t.Error("too few blows were struck to show much")
	}
}

func TestFightGoesOnUnderANewHost(t *testing.T) {
	m := newBout(t, ripostetest.Migrate(2))
	m.Run(4 * time.Second)
	for _, end := range []func(){m.KillHost, func() { m.Stall(5 * time.Second) }} {
		host := m.Authority()
		end()
		m.RunUntil(8*time.Second, func() bool { return m.Authority() != host })
		seen := watch(m)
		m.RunUntil(3*time.Second, m.Migrated)
		m.RunUntil(time.Minute, func() bool { return seen.hits[0]+seen.hits[1] > 0 })
		t.Logf("%d of %d samples were clamped", seen.clamped, seen.samples)
		if seen.clamped > seen.samples/10 {
			t.Error("honest players were taken for cheats")
		}
	}
}
