package lobby

import (
	"time"

	"github.com/riposte-net/riposte/transport"
)

// A Gate checks the tickets of one match. It is plain data and needs no connection, so it works while the lobby is
// down, and in a worker.
type Gate struct {
	Lobby Key
	Match string
	// Skew is the lobby's clock less this machine's, so that a host whose own is wrong still admits people.
	Skew time.Duration
}

// Gate returns the gate of the client's match.
func (c *Client) Gate() Gate {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Gate{c.link.Key, c.place.match.ID, c.skew}
}

// Admit is [Gate.Admit] for the client's match.
func (c *Client) Admit(ticket []byte, key transport.PublicKey, spectator bool) (Ticket, error) {
	return c.Gate().Admit(ticket, key, spectator)
}

// Admit checks the ticket of someone who has proved a key and wants in.
func (g Gate) Admit(ticket []byte, key transport.PublicKey, spectator bool) (Ticket, error) {
	t, err := g.Lobby.OpenTicket(ticket)
	switch {
	case len(ticket) == 0:
		err = ErrForbidden.Because("this match takes a ticket: join it through its lobby")
	case err != nil:
	case t.Match != g.Match:
		err = ErrForbidden.Because("the ticket is for another match")
	case t.Player != key:
		err = ErrForbidden.Because("the ticket is another player's")
	case time.Now().Add(g.Skew).After(t.Expires):
		err = ErrForbidden.Because("the ticket has expired: join again")
	case t.Spectator && !spectator:
		err = ErrForbidden.Because("the ticket is a spectator's")
	default:
		return t, nil
	}
	return Ticket{}, err
}
