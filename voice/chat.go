package voice

import (
	"cmp"
	"time"

	"github.com/riposte-net/riposte"
)

// Chat is a field of a world. Speech is no part of the world's state: it is not predicted, recorded or saved.
type Chat struct {
	line     riposte.Signals
	relay    riposte.Scratch[relay]  // on the authority
	sender   riposte.Scratch[sender] // on a client
	receiver riposte.Scratch[receiver]
}

// Config says who hears whom.
type Config struct {
	// Audience appends those who hear a speaker now, each once. It runs on the authority for every frame, and the
	// speaker may be a spectator. Nobody hears themselves. Without it, nobody hears anything. See [Among].
	Audience func(listeners []riposte.PlayerID, speaker riposte.PlayerID) []riposte.PlayerID
	// MaxSpeakers is how many one player is sent at once, up to 16, so that a crowd cannot push the game off their link.
	// Those who began first keep the floor until they pause. The default is 4.
	MaxSpeakers int
	// Rate is the bytes a second taken from each speaker, as in [riposte.SignalConfig]. Speech at 24 kbit/s uses about
	// 7,000. The default is 16,000.
	Rate int
}

const (
	defaultSpeakers, maxSpeakers = 4, 16

	// hangover is how long after their last frame someone still counts as speaking.
	hangover = 300 * time.Millisecond
)

// Configure must be called from Game.Configure.
func (c *Chat) Configure(config Config) {
	config.MaxSpeakers = min(cmp.Or(max(config.MaxSpeakers, 0), defaultSpeakers), maxSpeakers)
	c.relay.Get().Config = config
	c.line.Configure(riposte.SignalConfig{Rate: config.Rate, OnAuthority: c.forward, OnClient: c.receive})
}

// Among returns an Audience of the players for whose rows hears reports true, by their distance or their team.
// Spectators have no rows, so they neither speak nor hear.
func Among[T any](
	players *riposte.PerPlayer[T], hears func(speaker, listener T) bool,
) func([]riposte.PlayerID, riposte.PlayerID) []riposte.PlayerID {
	return func(listeners []riposte.PlayerID, id riposte.PlayerID) []riposte.PlayerID {
		speaker, plays := players.Get(id)
		for other, listener := range players.All() {
			if plays && other != id && hears(speaker, listener) {
				listeners = append(listeners, other)
			}
		}
		return listeners
	}
}
