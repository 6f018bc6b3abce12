package app

import (
	"cmp"
	"context"
	"net"
	"strings"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// findVenue takes whatever names a match: an address, a link, or with a directory an id or nothing.
func (inv *invocation[W, I]) findVenue(ctx context.Context, where string, flags guestFlags) (Venue, error) {
	if flags.searches() {
		return inv.searchVenue(ctx, where, flags)
	}
	link, err := flags.link(where)
	switch {
	case err != nil:
		return Venue{}, err
	case link.Lobby != "" && flags.ServerKey != transport.PublicKey{}:
		return Venue{}, mistake("a lobby names each host's key: leave out --server-key, and pin the lobby's with #lobbykey=")
	case link.Lobby != "":
		return inv.lobbyVenue(link, flags)
	case flags.RelayOnly:
		return Venue{}, mistake("--relay-only needs a lobby: add --lobby URL")
	case flags.Migrate:
		return Venue{}, mistake("--migrate needs a lobby: add --lobby URL")
	case differ(link.Key, flags.ServerKey):
		return Venue{}, mistake("--server-key is not the link's key: give one of them")
	}
	return inv.venue(link, flags), nil
}

// link joins --lobby with what was given beside it.
func (f guestFlags) link(where string) (invite.Link, error) {
	if f.Lobby == "" {
		link, err := invite.Parse(cmp.Or(where, defaultListen))
		if err != nil {
			return link, usageError{err}
		}
		return link, nil
	}
	at, err := parseLobby(f.Lobby)
	if err != nil {
		return at, mistake("--lobby: %w", err)
	}
	if !strings.ContainsAny(where, ".:/%") {
		at.Match = cmp.Or(where, at.Match)
		return at, nil
	}
	link, err := invite.Parse(where)
	switch {
	case err != nil:
		return link, usageError{err}
	case link.Lobby == "":
		return link, mistake("%.80q is no match's code: to join a server by its address, leave out --lobby", link.Address)
	case differ(link.LobbyKey, at.LobbyKey):
		return link, mistake("--lobby has another key than the link: give one of them")
	}
	link.LobbyKey, link.Password = cmp.Or(link.LobbyKey, at.LobbyKey), cmp.Or(link.Password, at.Password)
	return link, nil
}

// parseLobby reads a link that is known to be a lobby's.
func parseLobby(text string) (invite.Link, error) {
	at, err := lobby.ParseInvitation(text)
	link, _ := invite.Parse(text) // which fails only if that did
	link.Lobby = at.Lobby
	return link, err
}

// differ reports whether two keys are both given, and cannot both be right.
func differ(a, b transport.PublicKey) bool {
	return a != b && a != transport.PublicKey{} && b != transport.PublicKey{}
}

func (inv *invocation[W, I]) venue(link invite.Link, flags guestFlags) Venue {
	return Venue{
		Address: link.Address,
		config: riposte.ClientConfig{
			ServerKey: cmp.Or(flags.ServerKey, link.Key), Match: link.Match,
			Password: cmp.Or(flags.Password, link.Password), Report: inv.report,
		},
		net: flags.Net,
	}
}

// publicLink returns the link that the flags name. Where that is a proxy's, it tells native clients the UDP port.
func (p *ports) publicLink() string {
	page, udp := p.front.Link(), p.front.Address()
	link, _ := invite.Parse(page) // the flags were checked
	switch {
	case udp == "" && !p.addr.Addr().IsLoopback() && portOf(link.Address) != p.port():
		return page + "#udp=" + p.port()
	case udp == "", udp == link.Address, p.front.Encrypts() && portOf(udp) == portOf(link.Address):
		return page
	}
	return page + "#udp=" + udp
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
