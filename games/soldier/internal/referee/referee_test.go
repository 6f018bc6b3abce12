package referee

import (
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/lobby"
)

func empty(t *testing.T) *authority {
	game := rules.Game()
	game.Bot = new(bot.Player).Play
	a, err := riposte.NewAuthority(game, riposte.AuthorityConfig{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAMatchIsWhatItsListingSays(t *testing.T) {
	a, want := empty(t), lobby.Listing{Mode: "ctf", Map: "Frostgate", Seats: 8, Bots: 3}
	if err := open(a, want); err != nil {
		t.Fatal(err)
	}
	got := lobby.Listing{Seats: want.Seats, Bots: len(slices.Collect(a.Players()))}
	Describe(a.World(), &got)
	if got != want {
		t.Errorf("the match is %+v", got)
	}
}

func TestAListingCannotNameAFile(t *testing.T) {
	err := open(empty(t), lobby.Listing{Mode: "ctf", Map: "../maps/cinder.tmj"})
	if err == nil || !strings.Contains(err.Error(), "choose from highfall") {
		t.Fatal(err)
	}
}
