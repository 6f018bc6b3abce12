// Package match hosts or joins a match. It is apart from the window, since importing Ebitengine needs a display.
package match

import (
	"errors"
	"log"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ebiten/internal/rules"
	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

// Client is a player's side of the match, whether they host it or not.
type Client = play.Client[rules.World, rules.Input]

// Host runs a match on a socket, and seats the hosting player. Closing their client ends it.
func Host(udp *socket.Socket) (*Client, error) {
	authority, err := riposte.NewAuthority(rules.Game, riposte.AuthorityConfig{Report: report})
	if err != nil {
		return nil, err
	}
	host := play.NewHost(authority, play.HostConfig{Links: []transport.Link{udp}})
	return host.RunAndJoin(rules.Game, riposte.ClientConfig{Report: report})
}

// Join starts to join the match at an address or a link. The client's Frame tells how that went.
func Join(address string) (*Client, error) {
	link, err := invite.Parse(address)
	if err != nil {
		return nil, err
	}
	if link.Lobby != "" {
		return nil, errors.New("this game has no lobby: give its host's address")
	}
	udp, server, err := socket.Dial(link.Address)
	if err != nil {
		return nil, err
	}
	return play.Join(rules.Game, udp, riposte.ClientConfig{
		Server: server, ServerKey: link.Key, Match: link.Match, Password: link.Password, Report: report,
	})
}

func report(err error) { log.Print(err) }
