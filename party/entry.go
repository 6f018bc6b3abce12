package party

import (
	"cmp"
	"context"
	"fmt"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// An entry is a place in a match, or why there is none.
type entry struct {
	*session
	match  lobby.Match
	ticket string
	direct transport.Link // to server, or nil
	server transport.Addr
	err    error
}

// enter does the part of joining that waits.
func enter(ctx context.Context, c Config) (e entry) {
	// A key that is this player's alone, since another tab shares their own.
	hostKey, err := transport.NewKey(nil)
	if err != nil {
		return entry{err: err}
	}
	who := lobby.Config{URL: c.Lobby, Key: c.Client.Key, Tab: c.Client.Tab, HostKey: hostKey, Token: c.Token}
	e.session, err = openSession(ctx, who, c.RelayOnly, c.Wake)
	if err != nil {
		return entry{err: err}
	}
	var ticket []byte
	e.match, err = persist(ctx, func() (lobby.Match, error) { return find(ctx, e.lobby, c) })
	if err == nil {
		err = playable(e.match.Listing, c.Filter)
	}
	if err == nil {
		ticket, err = e.lobby.Ticket(ctx)
	}
	if err != nil {
		if e.match.ID != "" {
			_ = e.lobby.Leave(ctx) // or else its seat stays reserved until the ticket has expired
		}
		e.close()
		return entry{err: err}
	}
	e.ticket = string(ticket)
	address := c.Address
	if address == "" && !c.RelayOnly {
		address = e.match.Listing.Address
	}
	if address != "" && !e.hosts(e.match) {
		e.direct, e.server = dialDirect(address)
	}
	return e
}

func find(ctx context.Context, l *lobby.Client, c Config) (lobby.Match, error) {
	request := lobby.Request{Match: c.Match, Password: c.Client.Password, Spectator: c.Client.Spectator, Resume: c.Resume}
	switch {
	case c.Match != "":
		return l.Join(ctx, request)
	case c.Listing != nil && !c.Quick:
		return l.Host(ctx, *c.Listing)
	case !c.Client.Spectator:
		return l.Quick(ctx, c.Filter, c.Listing)
	}
	// A quick match would reserve a spectator a seat.
	page, err := l.List(ctx, c.Filter)
	for _, m := range page.Matches {
		request.Match = m.ID
		if !m.Locked {
			return l.Join(ctx, request)
		}
	}
	return lobby.Match{}, cmp.Or[error](err, lobby.ErrNotFound.Because("there is no match to watch"))
}

// playable says at once what the host would say after a handshake.
func playable(l lobby.Listing, own lobby.Filter) error {
	switch {
	case l.Game != own.Game:
		return fmt.Errorf("the match is of %q, not %s: %w", l.Game, own.Game, transport.ErrVersion)
	case l.Version != own.Version && l.Version != "":
		return fmt.Errorf("the match is of another build of %s: %w", own.Game, transport.ErrVersion)
	}
	return nil
}

func (s *session) hosts(m lobby.Match) bool { return m.HostKey == s.hostKey.Public() }
