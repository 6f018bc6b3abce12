package ripostetest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/ripostetest"
)

// quiet keeps a thousand matches from logging their seeds, and names the seed of the one that fails.
type quiet struct {
	*testing.T
	seed uint64
}

func (quiet) Logf(string, ...any) {}

func (q quiet) Fatalf(format string, args ...any) {
	q.Helper()
	q.T.Fatalf("seed %d: %s", q.seed, fmt.Sprintf(format, args...))
}

// A storm is a match of four to which bad things happen at random.
type storm struct {
	*ripostetest.Match[ledger, controls]
	t      quiet
	chance *rand.Rand
	hosts  []*authority
	epochs [stormPlayers]uint64
	mendAt [stormPlayers]time.Time
	calmAt time.Time // when the last cut or stall ends
	gone   int       // players
	sent   int

	ticked map[uint64]time.Time // when each epoch last ran a tick
	split  bool                 // two epochs have run one at the same time
}

const stormPlayers, stormNet = 4, "rtt=80ms,jitter=20ms,loss=3%"

func newStorm(t *testing.T, seed uint64) *storm {
	s := &storm{t: quiet{t, seed}, chance: rand.New(rand.NewPCG(seed, 0)), ticked: map[uint64]time.Time{}}
	s.Match = ripostetest.NewMatch(s.t, ledgerGame(10), ripostetest.Seed(seed), ripostetest.Players(stormPlayers),
		ripostetest.Migrate(2), ripostetest.NoChores(), ripostetest.Net(stormNet),
		ripostetest.Config(riposte.AuthorityConfig{Timeout: 6 * time.Second}))
	s.watch(s.Authority())
	s.OnHost(s.watch)
	return s
}

func (s *storm) watch(a *authority) {
	if slices.ContainsFunc(s.hosts, func(other *authority) bool { return private.Get(other).Epoch() == private.Get(a).Epoch() }) {
		s.t.Fatalf("epoch %d has two hosts", private.Get(a).Epoch())
	}
	s.hosts = append(s.hosts, a)
	a.OnTick(func() {
		for epoch, at := range s.ticked {
			s.split = s.split || epoch != private.Get(a).Epoch() && at.Equal(s.Now())
		}
		s.ticked[private.Get(a).Epoch()] = s.Now()
	})
}

func (s *storm) upTo(d time.Duration) time.Duration { return time.Duration(s.chance.Int64N(int64(d))) }

func (s *storm) lasting(d time.Duration) time.Duration {
	if end := s.Now().Add(d); end.After(s.calmAt) {
		s.calmAt = end
	}
	return d
}

func (s *storm) strike() {
	player, long := s.chance.IntN(stormPlayers), s.upTo(8*time.Second)
	switch n := s.chance.IntN(12); {
	case n < 3 && s.gone < 2:
		if s.Host() != ripostetest.FirstHost {
			s.gone++
		}
		if n == 0 {
			s.HandOver()
		} else {
			s.KillHost()
		}
	case n == 3 && s.gone < 2:
		s.gone++
		s.Kill(player)
	case n < 7:
		s.Cut(s.Host(), s.lasting(long))
	case n == 7:
		s.Stall(s.lasting(long))
	case n == 8:
		s.Cut(player, s.lasting(long))
	case n == 9:
		s.CutFromLobby(player, s.lasting(long))
	case n == 10: // the host keeps only some of its players
		s.CutFromLobby(s.Host(), s.lasting(long))
		s.Link(player).Set("loss=100%")
		s.mendAt[player] = s.Now().Add(long)
	default:
		s.RestartLobby(s.lasting(long / 4))
	}
}

// play lets time pass while the players send commands, no two alike.
func (s *storm) play(d time.Duration) {
	for end := s.Now().Add(d); s.Now().Before(end); s.Step() {
		if v := s.Frame(s.chance.IntN(stormPlayers)); v != nil && v.World.Orders.Send(number{s.sent}) == nil {
			s.sent++
		}
		for i, last := range s.epochs {
			if at := s.mendAt[i]; !at.IsZero() && s.Now().After(at) {
				s.mendAt[i] = time.Time{}
				s.Link(i).Set(stormNet)
			}
			s.epochs[i] = private.Get(s.Client(i)).HostStatus().Epoch
			if s.epochs[i] < last {
				s.t.Fatalf("player %d went back from epoch %d to %d", i, last, s.epochs[i])
			}
		}
	}
}

// recovered reports whether everyone who is left is playing under the newest host, and has just heard from it.
func (s *storm) recovered() bool {
	for i := range stormPlayers {
		if c := s.Client(i); !s.Gone(i) && (c.Err() != nil || s.Now().Sub(private.Get(c).HostStatus().Heard) > time.Second/4) {
			return false
		}
	}
	return s.Migrated()
}

// settle waits for the storm to pass, and reports whether the match lived. Only one with no successor may fail to.
func (s *storm) settle() bool {
	s.play(max(s.calmAt.Sub(s.Now()), time.Second/2))
	for end := s.Now().Add(12 * time.Second); !s.recovered(); s.play(time.Second / 4) {
		if s.Now().Before(end) {
			continue
		}
		if !s.Heirless() {
			s.t.Fatalf("the match has a host or a successor, and has not recovered")
		}
		return false
	}
	s.Run(time.Second / 2)
	return true
}

func TestPartitionsAndCrashesNeverShareAnEpochOrRepeatACommand(t *testing.T) { weather(t, 100) }

func weather(t *testing.T, runs int) {
	var migrations, splits, survivals, sent, taken int
	for seed := range uint64(runs) {
		s := newStorm(t, seed+1)
		for range 4 {
			s.play(500*time.Millisecond + s.upTo(3*time.Second))
			s.strike()
		}
		lived := s.settle()
		// Each host's record goes back through the checkpoints that it came from. The newest is the surviving history.
		for _, a := range s.hosts {
			if record := slices.Sorted(slices.Values(*a.World().Taken.Get())); len(record) != len(slices.Compact(record)) {
				s.t.Fatalf("a command was applied twice in the history of epoch %d", private.Get(a).Epoch())
			}
		}
		migrations += len(s.hosts) - 1
		if s.split {
			splits++
		}
		if lived {
			survivals, sent, taken = survivals+1, sent+s.sent, taken+len(*s.World().Taken.Get())
		}
	}
	t.Logf("%d migrations; an old host ran beside a new one in %d runs; %d matches lived, with %d of %d commands",
		migrations, splits, survivals, taken, sent)
	if migrations < runs || splits < runs/10 || survivals < runs*97/100 {
		t.Error("the storms are too mild to show anything, or too few matches live through them")
	}
}
