package match

import (
	"errors"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ebiten/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, frame func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !frame(); time.Sleep(time.Second / 120) {
		if time.Now().After(limit) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// otherY returns how far below the starting line a view has the other player, or 0 if it has none.
func otherY(view *riposte.View[rules.World]) float64 {
	if view != nil {
		for id, player := range view.World.Players.All() {
			if id != view.Me {
				return player.Pos.Y - rules.Size/2
			}
		}
	}
	return 0
}

func TestHostAndGuestSeeEachOtherMove(t *testing.T) {
	udp, err := socket.Listen("127.0.0.1:0")
	must(t, err)
	guest, err := Join(udp.LocalAddr().String())
	must(t, err)
	defer guest.Close()
	host, err := Host(udp)
	must(t, err)
	defer host.Close()

	await(t, "the host has gone up and the guest down, in the other's view", func() bool {
		hostView, err := host.Frame(rules.Input{Move: geom.V2(0, -1)})
		must(t, err)
		guestView, err := guest.Frame(rules.Input{Move: geom.V2(0, 1)})
		must(t, err)
		return otherY(hostView) > 20 && otherY(guestView) < -20
	})

	must(t, host.Close())
	await(t, "the guest hears that the match is over", func() bool {
		_, err = guest.Frame(rules.Input{})
		return err != nil
	})
	if !errors.Is(err, transport.ErrClosed) {
		t.Errorf("the guest's match ended with %v, not the host's goodbye", err)
	}
}
