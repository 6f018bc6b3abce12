// Package referee hosts Soldier Fight for a player who has no command line: it sets a match up from its listing.
package referee

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/party"
)

const timeLimit = 10 * time.Minute

type authority = riposte.Authority[rules.World, rules.Input]

// A Referee plays the built-in maps in turn. The zero value is ready.
type Referee struct {
	bots    bot.Player
	serving atomic.Bool
}

// Serve is a [party.Config]'s.
func (r *Referee) Serve(ctx context.Context, stage party.Stage) error {
	r.serving.Store(true)
	game := rules.Game()
	game.Bot = r.bots.Play
	return party.Referee[rules.World, rules.Input]{
		Game: game, Describe: Describe, Setup: func(a *authority) error { return open(a, stage.Listing) },
	}.Serve(ctx, stage)
}

// Study has the bots survey the maps while there is no match to serve, so that one need not pause for it later.
// A worker has one thread, and takes its messages only while Study sleeps.
func (r *Referee) Study() {
	for _, name := range maps.Names() {
		time.Sleep(100 * time.Millisecond)
		if r.serving.Load() {
			return
		}
		if file, err := maps.Load(name); err == nil { // Serve reports a map that does not load
			r.bots.Study(file.Map)
		}
	}
}

// Describe puts a world's mode and map in its listing.
func Describe(w *rules.World, l *lobby.Listing) {
	l.Mode, l.Map = w.Round.Get().Mode.String(), w.Map.Get().Name
}

func open(a *authority, l lobby.Listing) error {
	mode, err := rules.ParseMode(l.Mode)
	if err != nil {
		return err
	}
	all, err := rotation(l.Map)
	if err != nil {
		return err
	}
	err = a.World().Open(all[0], rules.Settings{Mode: mode, TimeLimit: timeLimit, Rotation: all[1:]})
	for n := 1; n <= min(l.Bots, l.Seats) && err == nil; n++ {
		_, err = a.AddBot(fmt.Sprint("Bot ", n))
	}
	return err
}

// rotation takes only a built-in map's name, since a listing has been through the lobby's hands.
func rotation(first string) (all []*arena.Map, err error) {
	names := maps.Names()
	at := slices.Index(names, strings.ToLower(first))
	if at < 0 {
		return nil, fmt.Errorf("there is no map %q: choose from %s", first, strings.Join(names, ", "))
	}
	for _, name := range slices.Concat(names[at:], names[:at]) {
		file, err := maps.Load(name)
		if err != nil {
			return nil, err
		}
		all = append(all, file.Map)
	}
	return all, nil
}
