package front

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/netsim"
)

// Config is what a platform gives the front end.
type Config struct {
	// Screen should hide the system's pointer, since the front end draws its own.
	Screen paint.Backend
	// Speaker may be nil, for silence.
	Speaker sound.Backend
	Devices controls.Devices
	// Voice may be nil, on a platform that neither sends nor plays speech.
	Voice Voice
	// Join starts to join the match, without waiting. It is called from [Front.Input] when the player leaves the start
	// screen, which they return to after [Front.End].
	Join func(Entry) (Connection, error)
	// Leave gives up the seat, and is called from there too. Without it, the menu has no way back to the start screen.
	Leave func()
	// Entry is what the start screen offers at first. With SkipStart, the first frame joins with it.
	Entry     Entry
	SkipStart bool
}

// Voice is the platform's end of team voice, which sends and plays speech by itself.
type Voice interface {
	// Talk is told in every frame whether the player holds the key.
	Talk(held bool)
	Talking() bool
	// Err says why the player cannot speak.
	Err() error
	SetVolume(volume float64)
}

// Entry is how a player enters a match.
type Entry struct {
	Name     string
	Spectate bool
}

// Connection is the player's end of a match.
type Connection interface {
	Stats() riposte.ClientStats
	// Link names what carries the packets: "udp", "webrtc", "websocket" or "local".
	Link() string
	SetDrawing(riposte.Drawing)
	// SetNet adds simulated conditions to the real ones.
	SetNet(netsim.Conditions)
	Resuming() bool
}
