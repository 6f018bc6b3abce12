//go:build !js

package party_test

import (
	"errors"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// attend returns the update of a match that has one bot, and what it has reported.
func attend(t *testing.T, mapName string) (update func(), reports *[]party.Status) {
	game, reports := testgame.New(), new([]party.Status)
	a, err := riposte.NewAuthority(game, riposte.AuthorityConfig{Successors: 2})
	if err == nil {
		_, err = a.AddBot("Bot")
	}
	if err != nil {
		t.Fatal(err)
	}
	a.Update(time.Now(), func(transport.Packet) {})
	a.Update(time.Now(), func(transport.Packet) {}) // which forgets the bot's notice
	r := referee{Game: game, Describe: func(_ *testgame.World, l *lobby.Listing) { l.Map = mapName }}
	update = r.Attend(a, party.Stage{
		Term:   party.Term{Listing: lobby.Listing{Game: game.Name, Seats: 4}},
		Report: func(s party.Status) { *reports = append(*reports, s) },
	}).OnUpdate
	update()
	return update, reports
}

func TestASteadyMatchReportsOnceAndAllocatesNothing(t *testing.T) {
	update, reports := attend(t, "lawn")
	if allocs := testing.AllocsPerRun(100, update); allocs != 0 || len(*reports) != 1 {
		t.Errorf("an update allocates %v times, and there were %d reports", allocs, len(*reports))
	}
}

func TestAMapNameThatNoLobbyWouldTakeIsLeftOut(t *testing.T) {
	_, reports := attend(t, "two\nlines")
	if l := (*reports)[0].Listing; l.Map != "" || l.Bots != 1 {
		t.Errorf("the listing is %+v", l)
	}
}

func TestAMatchIsReportedFullWhileItsLastPlayerLoads(t *testing.T) {
	game, now, nowhere := testgame.New(), time.Now(), func(transport.Packet) {}
	a, err := riposte.NewAuthority(game, riposte.AuthorityConfig{MaxPlayers: 1})
	c, clientErr := riposte.NewClient(game, riposte.ClientConfig{Server: transport.Addr{Via: 1}})
	if err != nil || clientErr != nil {
		t.Fatal(err, clientErr)
	}
	var seated []transport.PublicKey
	update := referee{Game: game}.Attend(a, party.Stage{
		Term:   party.Term{Listing: lobby.Listing{Game: game.Name, Seats: 1}},
		Report: func(s party.Status) { seated = s.Seated },
	}).OnUpdate
	for i := 0; i < 100 && a.Vacancies() > 0; i++ {
		now = now.Add(20 * time.Millisecond)
		c.Flush(now, func(p transport.Packet) { a.Receive(p) })
		a.Update(now, func(p transport.Packet) { c.Receive(p) })
		update()
	}
	if len(seated) != 1 || seated[0] != (transport.PublicKey{}) {
		t.Fatalf("while the player loads, the seats are %v", seated)
	}
	a.Update(now.Add(time.Minute), nowhere)
	update()
	if len(seated) != 0 {
		t.Errorf("once they have timed out, the seats are %v", seated)
	}
}

func TestAPanicInSetupIsAnErrorOfServe(t *testing.T) {
	link, _, _ := play.Pipe()
	r := referee{Game: testgame.New()}
	r.Setup = func(*riposte.Authority[testgame.World, testgame.Input]) error { panic("no map") }
	err := r.Serve(t.Context(), party.Stage{Link: link})
	if _, ok := errors.AsType[*play.PanicError](err); !ok || link.Flush() == nil {
		t.Errorf("Serve returned %v, and its link %v", err, link.Flush())
	}
}
