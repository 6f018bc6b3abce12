package riposte

import (
	"time"

	"github.com/riposte-net/riposte/transport"
)

// A Door lets clients into a port that several matches share, each with its own AuthorityConfig.Tag. It runs their
// handshakes, so that the program knows who has come before it picks a match for them, or begins one.
//
// [transport.Peek] tells the door's packets from those of each match. Answer each arrival with [Authority.Welcome] or
// Refuse.
type Door struct {
	door  *transport.Door
	rules *rules
}

// An Arrival is a client of the right version and password that awaits a match. It may pass between goroutines.
type Arrival struct {
	// Visitor is never Returning, since only a match knows that.
	Visitor
	// Match is their ClientConfig.Match.
	Match string

	handshake *transport.Arrival
}

// NewDoor returns a door to a game's matches. Of the config it uses Rand, and the Key and Password that all must have.
func NewDoor[W, I any](game *Game[W, I], config AuthorityConfig) (*Door, error) {
	r, _, err := game.compile(ignore) // each match reports for itself
	if err != nil {
		return nil, err
	}
	door, err := transport.NewDoor(config.serving(r))
	if err != nil {
		return nil, err
	}
	return &Door{door, r}, nil
}

// Receive takes a packet, and returns the client whose handshake it completes, if any.
func (d *Door) Receive(p transport.Packet) *Arrival {
	a := d.door.Receive(p)
	if a == nil {
		return nil
	}
	h, err := d.rules.checkHello(a.Hello)
	if err != nil {
		d.door.Refuse(a, err, p.At)
		return nil
	}
	return &Arrival{h.visitor(a.Key, a.Addr), a.Match, a}
}

// Refuse turns an arrival away, and shows them the error's text.
func (d *Door) Refuse(a *Arrival, why error, now time.Time) { d.door.Refuse(a.handshake, why, now) }

// Flush hands send the packets that are due.
func (d *Door) Flush(now time.Time, send func(transport.Packet)) { d.door.Flush(now, send) }

// Welcome takes in a client that came through a [Door]. If it returns an error, such as transport.ErrFull, the client
// has been told nothing, and may be offered to another match.
func (a *Authority[W, I]) Welcome(arrival *Arrival) error { return a.server.Welcome(arrival.handshake) }

// Vacancies returns how many more people could play. A bot's seat counts as free, and that of someone who is away or
// still loading does not.
func (a *Authority[W, I]) Vacancies() int { return max(a.maxPlayers-a.claimed(false, nil), 0) }
