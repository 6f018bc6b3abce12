// Package front is Soldier Fight's whole front end, on any platform: the start screen, the battle, the HUD, the menus,
// chat and the network panel.
//
//	f := front.New(config)
//	for {
//		in := f.Input() // may call config.Join
//		var view *riposte.View[rules.World]
//		if client != nil {
//			view, err = client.Frame(in) // on an error, f.End(err)
//		}
//		f.Draw(view, time.Now())
//	}
package front

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// Front is one player's screen.
type Front struct {
	config Config
	conn   Connection // nil on the start screen
	err    error
}

// New returns a front end that is at its start screen.
func New(config Config) *Front { return &Front{config: config} }

// Input reads the devices and returns what the soldier is to do. Call it once before each Draw.
func (f *Front) Input() rules.Input {
	if f.conn == nil && f.err == nil {
		f.conn, f.err = f.config.Join(f.config.Entry)
	}
	return rules.Input{}
}

// Draw draws a frame, which has a nil view if there is no world to show. It must see every view, since each event is
// in only one.
func (f *Front) Draw(v *riposte.View[rules.World], now time.Time) {}

// End returns to the start screen, which says why the connection ended.
func (f *Front) End(err error) { f.conn, f.err = nil, err }
