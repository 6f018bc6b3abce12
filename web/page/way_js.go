package page

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
)

// A way leads to a match: straight to the server that served the page, through a lobby, or into a replay.
type way[W, I any] interface {
	// Dial gets ready to connect, if it is not.
	Dial()
	// Connect returns a client, or nil while it is too early for one.
	Connect(game *riposte.Game[W, I], config riposte.ClientConfig) (client[W, I], error)
	// HangUp ends the client, if there is one, and tells the server.
	HangUp(keepSeat bool)
	// Lost reports whether the way is being found again.
	Lost() bool
	Carrier() string
}

// A client is a play.Client, a party.Player or a replay.
type client[W, I any] interface {
	Frame(I) (*riposte.View[W], error)
	KeepAlive() error
	SetDrawing(riposte.Drawing)
	Resuming() bool
	Stats() riposte.ClientStats
}

// direct is the way to the page's own server.
type direct[W, I any] struct {
	*link
	onPacket func()
	client   *play.Client[W, I]
}

func (d *direct[W, I]) Dial() {
	if d.link == nil {
		d.link = newLink(d.onPacket)
	} else if d.stale() {
		d.hangUp()
		d.link = newLink(d.onPacket)
	}
}

// Connect waits for an open carrier, since a lost first packet would cost a retry's wait.
func (d *direct[W, I]) Connect(game *riposte.Game[W, I], config riposte.ClientConfig) (_ client[W, I], err error) {
	err = d.Flush()
	if open, _ := d.best(); open == nil {
		return nil, err
	}
	to, err := directLink()
	if err != nil {
		return nil, err
	}
	config.Server, config.ServerKey, config.Password, config.Match = serverAddr, to.Key, to.Password, to.Match
	d.client, err = play.Join(game, d.link, config)
	if err != nil {
		return nil, err
	}
	return d.client, nil
}

func (d *direct[W, I]) HangUp(keepSeat bool) {
	d.preferSocket()
	if d.client != nil && keepSeat {
		_ = d.client.Suspend()
	} else if d.client != nil {
		_ = d.client.Close()
	}
	d.hangUp()
	d.client = nil
}

func (d *direct[W, I]) Carrier() string {
	_, name := d.best()
	return name
}
