// Package match hosts or joins a match. It is apart from the window, since importing Ebitengine needs a display.
package match

import (
	"context"
	"errors"
	"log"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ebiten/internal/rules"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

// Client is a player's side of the match, whether they host it or not.
type Client = play.Client[rules.World, rules.Input]

// Host runs a match on a socket, which it closes, and seats the hosting player. Stop returns once the guests know.
func Host(udp *socket.Socket) (client *Client, stop func(), err error) {
	authority, err := riposte.NewAuthority(rules.Game, riposte.AuthorityConfig{Report: report})
	if err != nil {
		return nil, nil, errors.Join(err, udp.Close())
	}
	hostEnd, playerEnd, server := play.Pipe()
	client, err = play.Join(rules.Game, playerEnd, riposte.ClientConfig{Server: server, Report: report})
	if err != nil {
		return nil, nil, errors.Join(err, udp.Close())
	}
	host := play.NewHost(authority, play.HostConfig{Links: []transport.Link{udp, hostEnd}})
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := host.Run(ctx); err != nil {
			report(err)
		}
	}()
	return client, func() { cancel(); <-stopped }, nil
}

// Join starts to join the match at an address. The client's Frame tells how that went.
func Join(address string) (*Client, error) {
	udp, server, err := socket.Dial(address)
	if err != nil {
		return nil, err
	}
	return play.Join(rules.Game, udp, riposte.ClientConfig{Server: server, Report: report})
}

func report(err error) { log.Print(err) }
