package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/output"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// A Client is a player's side of a match, driven by the program's own frame loop. One goroutine uses it at a time.
type Client[W, I any] struct {
	game          *riposte.Game[W, I]
	client        *riposte.Client[W, I]
	link          transport.Link
	deliver, send func(transport.Packet) // made once, since a method value allocates
	simulated     *netsim.Link           // the same as link, once SetNet has been called
	own           ownHost
	mistakes      output.MistakeLog
}

// Join starts to join a match over a link, and does not wait: Frame tells how it went. The client closes the link,
// at once if there is an error.
func Join[W, I any](game *riposte.Game[W, I], link transport.Link, config riposte.ClientConfig) (*Client[W, I], error) {
	mistakes := output.NewMistakeLog()
	if config.Report == nil {
		config.Report = mistakes.Report
	}
	client, err := riposte.NewClient(game, config)
	if err != nil {
		return nil, errors.Join(err, link.Close())
	}
	return &Client[W, I]{
		game: game, client: client, link: link, deliver: client.Receive, send: link.Send, mistakes: mistakes,
	}, nil
}

// Frame takes the player's input and returns what to draw, which is valid until the next call. The view is nil until
// the first world is in, while a level loads, and while the client is resuming. An error is final: a refusal, a
// timeout, or the host's goodbye.
func (c *Client[W, I]) Frame(in I) (*riposte.View[W], error) {
	linkErr := c.link.Receive(c.deliver)
	now := time.Now()
	view := c.client.Frame(now, in)
	err := cmp.Or(c.flush(now), linkErr)
	if isLast := view != nil && c.client.Err() != nil; err != nil && !isLast { // or else the next call says why
		return nil, err
	}
	return view, nil
}

// KeepAlive keeps the seat while the program draws no frames. Call it a few times a second.
func (c *Client[W, I]) KeepAlive() error {
	linkErr := c.link.Receive(c.deliver)
	return cmp.Or(c.flush(time.Now()), linkErr)
}

// flush prefers the match's reason for ending to the link's, which is often only its consequence.
func (c *Client[W, I]) flush(now time.Time) error {
	c.client.Flush(now, c.send)
	return cmp.Or(c.own.failure(), c.client.Err(), c.link.Flush())
}

// SetDrawing changes how the view is drawn, from the next frame.
func (c *Client[W, I]) SetDrawing(d riposte.Drawing) { c.client.SetDrawing(d) }

// SetNet puts simulated conditions on this client's own link, on top of the real ones. The zero value takes them off.
// An outgoing packet leaves at the first frame after it is due.
func (c *Client[W, I]) SetNet(conditions netsim.Conditions) {
	if c.simulated == nil {
		c.simulated = netsim.Client(c.link, conditions, uint64(time.Now().UnixNano()), time.Now)
		c.link, c.send = c.simulated, c.simulated.Send
	}
	c.simulated.Set(conditions)
}

// Resuming reports whether the connection is lost, and the client is trying to get its seat back.
func (c *Client[W, I]) Resuming() bool { return c.client.Resuming() }

// Stats returns the connection's figures so far.
func (c *Client[W, I]) Stats() riposte.ClientStats { return c.client.Stats() }

// Move takes the player to another host that the same link reaches, as [riposte.Client.Move] does.
func (c *Client[W, I]) Move(to riposte.Destination) error { return c.client.Move(time.Now(), to) }

// HostStatus returns what the client knows of its host.
func (c *Client[W, I]) HostStatus() riposte.HostStatus { return c.client.HostStatus() }

// Checkpoint returns the newest that a successor has been sent.
func (c *Client[W, I]) Checkpoint() ([]byte, error) { return c.client.Checkpoint() }

// Close tells the host that the player has left, and closes the link. It also stops the host of
// [Host.RunAndJoin].
func (c *Client[W, I]) Close() error {
	defer c.mistakes.Flush()
	c.client.Close()
	_ = c.flush(time.Now()) // reports the close that was just asked for
	err := c.link.Close()
	if c.own.stop != nil {
		return cmp.Or(c.own.stop(), err)
	}
	return err
}

// Suspend is Close for a player who may return. The host keeps their seat for a client with the same key.
func (c *Client[W, I]) Suspend() error {
	c.client.Suspend()
	return c.Close()
}

// RunBot has the game's Bot play, as [Autoplay] does. It leaves the client open.
func (c *Client[W, I]) RunBot(ctx context.Context, playing func()) error {
	return Autoplay(ctx, c.game, c.Frame, playing)
}

// Autoplay has a game's Bot play 60 frames a second until ctx ends, when it returns nil, or a frame fails. It calls
// playing, if set, at the first frame with a view.
func Autoplay[W, I any](
	ctx context.Context, game *riposte.Game[W, I], frame func(I) (*riposte.View[W], error), playing func(),
) error {
	if game.Bot == nil {
		return fmt.Errorf("%s has no bot: set Game.Bot", game.Name)
	}
	frames := time.NewTicker(time.Second / 60)
	defer frames.Stop()
	var in I
	for {
		view, err := frame(in)
		if err != nil {
			return err
		}
		if view != nil {
			in = game.Bot(view)
			if playing != nil {
				playing()
				playing = nil
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-frames.C:
		}
	}
}
