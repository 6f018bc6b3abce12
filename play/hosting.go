package play

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/riposte-net/riposte"
)

// RunAndJoin takes the place of Run for a player who hosts. It runs the match on a goroutine of its own, and joins it
// over a [Pipe], whatever config.Server says. Closing the client ends the match, and waits until the others know.
// If the host fails, the client's Frame returns Run's error. The links are closed at once if there is an error here.
func (h *Host[W, I]) RunAndJoin(game *riposte.Game[W, I], config riposte.ClientConfig) (*Client[W, I], error) {
	hostEnd, playerEnd, server := Pipe()
	config.Server = server
	h.config.Links = append(slices.Clip(h.config.Links), hostEnd)
	client, err := Join(game, playerEnd, config)
	if err != nil {
		close(h.stopped)
		links, _ := h.join()
		return nil, errors.Join(err, links.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	result := make(chan error, 1)
	go func() { result <- h.Run(ctx) }()
	client.own = ownHost{h.stopped, sync.OnceValue(func() error { cancel(); return <-result })}
	return client, nil
}

// An ownHost is the host that a client started. The zero value is none.
type ownHost struct {
	stopped <-chan struct{}
	stop    func() error
}

// failure returns why the host has stopped, if it has. Its own player is sent only the goodbye that any other is, and
// none before they have joined.
func (h ownHost) failure() error {
	select {
	case <-h.stopped:
		return h.stop()
	default:
		return nil
	}
}
