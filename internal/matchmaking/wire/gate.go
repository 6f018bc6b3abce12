package wire

import (
	"time"

	"github.com/riposte-net/riposte/transport"
)

// A Gate checks the tickets of one match. It is plain data and needs no connection, so it works while the lobby is
// down, and in a worker.
type Gate struct {
	Lobby transport.PublicKey
	Match string
	// Skew is the lobby's clock less this machine's, so that a host whose own is wrong still admits people.
	Skew time.Duration
}

// Admit checks the ticket of someone who has proved a key and wants in.
func (g Gate) Admit(ticket []byte, key transport.PublicKey, spectator bool) (Ticket, error) {
	t, err := OpenTicket(g.Lobby, ticket)
	switch {
	case len(ticket) == 0:
		err = CodeForbidden.Because("this match takes a ticket: join it through its lobby")
	case err != nil:
	case t.Match != g.Match:
		err = CodeForbidden.Because("the ticket is for another match")
	case t.Player != key:
		err = CodeForbidden.Because("the ticket is another player's")
	case time.Now().Add(g.Skew).After(t.Expires):
		err = CodeForbidden.Because("the ticket has expired: join again")
	case t.Spectator && !spectator:
		err = CodeForbidden.Because("the ticket is a spectator's")
	default:
		return t, nil
	}
	return Ticket{}, err
}
