package gateway

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
)

func inMatch(t *testing.T, config riposte.AuthorityConfig, test func(*testMatch)) {
	synctest.Test(t, func(t *testing.T) { test(newTestMatch(t, config, rules.Settings{})) })
}

func (c *caller) expectDisconnect(state pb.Connection_State, words string) {
	c.Helper()
	if got := c.awaitDisconnect(); got.GetState() != state || !strings.Contains(got.GetMessage(), words) {
		c.Errorf("the last word was %v, want %v with %q", got, state, words)
	}
}

func TestEveryoneIsToldOfJoinsAndLeavesAndOfThemselvesFirst(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
		ann, bob, cat := h.enter(), h.enter(), h.enter()
		bob.peer.Disconnect(0)
		h.run(time.Second)
		h.authority.Kick(cat.id(), "rude")
		cat.expectDisconnect(pb.Connection_DISCONNECTED, "rude")
		h.run(time.Second)
		for c, want := range map[*caller][]string{
			ann: {"1 CONNECTED", "2 CONNECTED", "3 CONNECTED", "2 DISCONNECTED", "3 DISCONNECTED"},
			cat: {"3 CONNECTED", "1 CONNECTED", "2 CONNECTED", "2 DISCONNECTED", "3 DISCONNECTED"},
		} {
			var got []string
			for _, m := range all(c, (*pb.Packet).GetConnection) {
				got = append(got, fmt.Sprint(m.GetId(), " ", m.GetState()))
			}
			if !slices.Equal(got, want) {
				h.Errorf("told %q, want %q", got, want)
			}
		}
		reason := last(ann, (*pb.Packet).GetConnection).GetMessage()
		if reason != "rude" || len(h.gateway.guests) != 1 {
			h.Errorf("the reason was %q, and %d guests remain", reason, len(h.gateway.guests))
		}
	})
}

func TestFullMatchRefusesInWordsUntilASilentGuestTimesOut(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{MaxPlayers: 1}, func(h *testMatch) {
		h.enter()
		h.enter().expectDisconnect(pb.Connection_REFUSED, "the match is full (1 of 1)")
		clear(h.callers)
		h.enet = must(enet.NewHost(enet.Config{}, h.handle)) // the first caller's program has crashed
		h.run(12 * time.Second)
		if got := h.enter().got[0].GetConnection(); got.GetState() != pb.Connection_CONNECTED {
			h.Error(got)
		}
	})
}

func TestPasswordAndNameComeInAJoin(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{Password: "swordfish"}, func(h *testMatch) {
		join := func(password string) *caller {
			c := h.dial(withJoin)
			c.send(&pb.Packet{Kind: &pb.Packet_Join{Join: &pb.Join{Name: "Ann\n", Password: password}}})
			return c
		}
		h.enter().expectDisconnect(pb.Connection_REFUSED, "password")
		join("trout").expectDisconnect(pb.Connection_REFUSED, "password")
		h.dial(withJoin).expectDisconnect(pb.Connection_REFUSED, "no Join came")
		ann := join("swordfish")
		h.until("Ann is in", func() bool { return len(ann.got) > 0 })
		if got := ann.got[0].GetConnection(); got.GetId() != 1 || got.GetMessage() != "Ann" {
			h.Error(got)
		}
	})
}

func TestBansSeeTheGuestsOwnAddress(t *testing.T) {
	admit := func(v riposte.Visitor) error { return errors.New("banned: " + v.Addr.Remote.String()) }
	inMatch(t, riposte.AuthorityConfig{Admit: admit}, func(h *testMatch) {
		h.enter().expectDisconnect(pb.Connection_REFUSED, "banned: "+callersAddress.String())
	})
}

func TestUnknownKindIsSkippedAndGarbageIsAnswered(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
		c := h.enter()
		_ = c.peer.Send(0, enet.Reliable, []byte{15<<3 | 2, 0})
		h.run(time.Second)
		if c.hungUp {
			h.Fatal("a packet of a later version ended the connection")
		}
		_ = c.peer.Send(0, enet.Reliable, []byte("hello"))
		c.expectDisconnect(pb.Connection_DISCONNECTED, "not a Packet of swords.proto")
		h.until("the seat is free", func() bool { return h.authority.World().Fighters.Len() == 0 })
	})
}

func TestGuestsAreToldWhyTheMatchEnds(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
		c := h.enter()
		h.authority.Close("closing time")
		c.expectDisconnect(pb.Connection_DISCONNECTED, "closing time")
	})
}
