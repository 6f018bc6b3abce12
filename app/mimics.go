package app

import (
	"sync"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
)

// A troupe lets one machine load a server with many clients. A few see the world and are played by the game's bot, and
// each of the rest is blind and copies the controls of one of those.
type troupe[W, I any] []struct {
	sync.Mutex
	latest I
}

// newTroupe returns nil if every client is to see.
func (inv *invocation[W, I]) newTroupe(flags botsFlags, venue Venue) (troupe[W, I], error) {
	if flags.Sighted == nil || inv.Game.Bot == nil {
		return nil, nil
	}
	if _, listed := venue.Party(); listed {
		return nil, mistake("--sighted loads one server: give its address with --join, and no lobby")
	}
	if err := within("--sighted", *flags.Sighted, 1, flags.Players); err != nil {
		return nil, err
	}
	return make(troupe[W, I], *flags.Sighted), nil
}

// join joins the client of some index.
func (t troupe[W, I]) join(game *riposte.Game[W, I], venue Venue, index int, name string) (botClient, error) {
	link, config, err := venue.Dial()
	if err != nil {
		return nil, err
	}
	config.Name, config.Blind = name, index >= len(t)
	own, controls := *game, &t[index%len(t)]
	own.Bot = func(v *riposte.View[W]) I {
		controls.Lock()
		defer controls.Unlock()
		if !config.Blind {
			controls.latest = game.Bot(v)
		}
		return controls.latest
	}
	return play.Join(&own, link, config)
}
