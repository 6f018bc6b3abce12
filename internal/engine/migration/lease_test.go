package migration

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

const ms = time.Millisecond

var (
	start         = time.Unix(1e9, 0)
	first, second = Successor{Key: transport.PublicKey{1}, Tab: 1}, Successor{Key: transport.PublicKey{1}, Tab: 2}
)

func held(yield bool) Lease {
	l := Begin(transport.PublicKey{9}, start)
	l, _ = l.Renew(Renewal{Grant: l.Grant, Successors: []Successor{first, second}, Yield: yield}, start)
	return l
}

func claim(l Lease, by Successor, silence time.Duration) Claim {
	return Claim{After: l.Grant, By: by, Host: transport.PublicKey{7, byte(by.Tab)}, Silence: silence}
}

func TestEpochIsGrantedOnlyWhenBothWitnessesHaveLostTheHost(t *testing.T) {
	live, yielded := held(false), held(true)
	closed := live.Disconnect(live.Grant, start)
	back, _ := closed.Renew(Renewal{Grant: live.Grant}, start)
	for name, c := range map[string]struct {
		lease          Lease
		by             Successor
		after, silence time.Duration
		final          bool
		want           error
	}{
		"only the player has":         {live, first, 400 * ms, time.Hour, false, ErrTooSoon},
		"only the lobby has":          {closed, first, time.Hour, 400 * ms, false, ErrTooSoon},
		"silent for a while":          {live, first, 3400 * ms, 3400 * ms, false, ErrTooSoon},
		"silent for too long":         {live, first, 3500 * ms, 3500 * ms, false, nil},
		"killed":                      {closed, first, 500 * ms, 500 * ms, false, nil},
		"its socket is back":          {back, first, 500 * ms, 500 * ms, false, ErrTooSoon},
		"another's socket closed":     {live.Disconnect(Grant{}, start), first, 500 * ms, 500 * ms, false, ErrTooSoon},
		"out of turn":                 {closed, second, 700 * ms, 700 * ms, false, ErrTooSoon},
		"in turn":                     {closed, second, 800 * ms, 800 * ms, false, nil},
		"a stranger":                  {closed, Successor{}, time.Hour, time.Hour, false, ErrNotSuccessor},
		"handed over":                 {yielded, first, 0, 0, true, nil},
		"without the last checkpoint": {yielded, first, 400 * ms, 400 * ms, false, ErrTooSoon},
		"a handover that never was":   {live, first, 400 * ms, time.Hour, true, ErrTooSoon},
	} {
		request := claim(c.lease, c.by, c.silence)
		request.Final = c.final
		l, err := c.lease.Claim(request, start.Add(c.after))
		if !errors.Is(err, c.want) || (l.Grant.Epoch > c.lease.Grant.Epoch) != (err == nil) {
			t.Errorf("%s: got %v and epoch %d, want %v", name, err, l.Grant.Epoch, c.want)
		}
	}
}

func TestGrantShutsOutTheOldHostAndRivalClaims(t *testing.T) {
	old, now := held(false), start.Add(time.Minute)
	l, _ := old.Claim(claim(old, first, time.Minute), now)
	if _, err := l.Claim(claim(old, second, time.Hour), now.Add(time.Hour)); !errors.Is(err, ErrReplaced) {
		t.Errorf("a rival got %v", err)
	}
	if _, err := l.Renew(Renewal{Grant: old.Grant}, now); !errors.Is(err, ErrReplaced) {
		t.Errorf("the old host got %v", err)
	}
	if !slices.Equal(l.Successors, []Successor{second}) || len(old.Successors) != 2 {
		t.Errorf("the successors were %v, and are %v", old.Successors, l.Successors)
	}
}

func TestLobbyThatHasForgottenWaitsAndNeverRepeatsAnEpoch(t *testing.T) {
	old := held(true)
	lost, _ := old.Claim(Claim{After: old.Grant, By: first, Final: true}, start)
	request := claim(old, second, time.Hour)
	l, err := Lease{}.Claim(request, start)
	if !errors.Is(err, ErrTooSoon) {
		t.Fatalf("at once, got %v", err)
	}
	l, err = l.Claim(request, start.Add(silentWait))
	if err != nil || l.Grant.Epoch <= lost.Grant.Epoch {
		t.Errorf("got %v and epoch %d, after epoch %d was forgotten", err, l.Grant.Epoch, lost.Grant.Epoch)
	}
}

// calls is a driver that notes what it is asked to do.
type calls []string

func (c *calls) StopHosting()                    { *c = append(*c, "resign") }
func (c *calls) HeldCheckpoint() ([]byte, error) { return []byte("held"), nil }
func (c *calls) Claim(Claim)                     { *c = append(*c, "claim") }

func (c *calls) Host(g Grant, checkpoint []byte) error {
	*c = append(*c, fmt.Sprintf("host %d from %s", g.Epoch, checkpoint))
	return nil
}

func (c *calls) Move(g Grant, own bool) error {
	*c = append(*c, fmt.Sprint("move ", g.Epoch, own))
	return nil
}

func TestFollowerActsOnlyOnNewerGrants(t *testing.T) {
	var got calls
	key := transport.PublicKey{7}
	f := NewFollower(&got, key, Grant{Epoch: 3})
	for _, g := range []Grant{{Epoch: 3}, {Epoch: 5}, {4, key}, {6, key}} {
		if err := f.Follow(g); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, calls{"resign", "move 5 false", "resign", "host 6 from held", "move 6 true"}) {
		t.Errorf("the driver was told %q", got)
	}
}
