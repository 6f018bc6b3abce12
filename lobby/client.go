package lobby

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/transport"
)

// Config describes a Client.
type Config struct {
	// URL is the lobby, in any form that [ParseInvitation] reads. Unless it pins the lobby's key, the client keeps to the
	// first that it is shown. A page that only its match's listing vouches for must give a link that names the match.
	URL string
	// Key is the key that this program plays with. It is required.
	Key transport.Key
	// HostKey is the key of the authority that it runs, or would run. The default is Key.
	HostKey transport.Key
	// Tab tells apart the clients that have one Key, as in the game's own client.
	Tab uint64
	// Token returns what the studio's accounts take as proof of who this is. It is called for every connection.
	Token func() string
}

// State is what a Client knows.
type State struct {
	// Online says that the lobby is connected. A match goes on without it.
	Online bool
	// Match is the one that the client is in, or zero. Its epoch never falls, and its host is vouched for by a grant.
	// The rest is as of the last join, change of host or reconnection.
	Match Match
	// Hosting says that the present epoch is this client's.
	Hosting bool
	// HostGone says that the host's socket to the lobby has closed, and that it has not come back.
	HostGone bool
	// ICE lists the STUN and TURN servers for this match, with credentials that the lobby keeps fresh.
	ICE []ICEServer
	// Err is why the client is offline, or else why it was put out of its match, such as [ErrEnded].
	Err error
}

// A Signal is a message between a match's host and one of its players, by way of the lobby, which vouches for From.
type Signal struct {
	From Peer
	Data string
}

// A Client is a connection to a lobby that mends itself. A request waits up to ten seconds for the connection and its
// answer, and then fails with [ErrUnavailable].
type Client struct {
	config  Config
	stop    context.CancelFunc
	stopped <-chan struct{}
	running sync.WaitGroup

	pace                      *rate.Limiter // of the signals that it sends
	signals                   chan Signal
	changed, updated, renewed chan struct{}

	mu       sync.Mutex
	link     Invitation
	wire     carrier       // nil while offline
	online   chan struct{} // closed while online
	offline  error
	skew     time.Duration // the lobby's clock less this one
	lastID   int
	awaiting map[int]call
	place    place
}

var _ Directory = (*Client)(nil)

// Dial connects to a lobby. The context bounds only this first connection.
func Dial(ctx context.Context, config Config) (*Client, error) {
	link, err := ParseInvitation(config.URL)
	if err != nil {
		return nil, err
	}
	if config.Key == (transport.Key{}) {
		return nil, ErrInvalid.Because("lobby.Config has no Key: make one with transport.NewKey")
	}
	config.HostKey = cmp.Or(config.HostKey, config.Key)
	life, stop := context.WithCancel(context.Background())
	c := &Client{
		config: config, link: link, stop: stop, stopped: life.Done(), pace: rate.NewLimiter(signalRate, 2*signalRate),
		signals: make(chan Signal, 256), changed: make(chan struct{}, 1), updated: make(chan struct{}, 1),
		renewed: make(chan struct{}, 1), online: make(chan struct{}), awaiting: map[int]call{},
	}
	wire, err := c.connect(ctx)
	if err != nil {
		stop()
		return nil, fmt.Errorf("lobby %s: %w", link.Lobby, err)
	}
	c.running.Go(func() { c.stayConnected(life, wire) })
	c.running.Go(func() { c.sendUpdates(life) })
	c.running.Go(func() { c.sendRenewals(life) })
	return c, nil
}

// Self returns who this client is to the lobby.
func (c *Client) Self() Peer { return Peer{c.config.Key.Public(), c.config.Tab} }

// Invitation returns the link to the client's match, or to the lobby if it is in none. It pins the lobby's key.
func (c *Client) Invitation() Invitation {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Invitation{c.link.Lobby, c.place.match.ID, c.link.Key}
}

// State returns what the client knows. It is cheap enough to call every tick.
func (c *Client) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.place
	s := State{c.wire != nil, p.match, c.hosting(), p.hostGone, p.ice, p.lost}
	if !s.Online {
		s.Err = c.offline
	}
	return s
}

// Changed receives once after any number of changes to State.
func (c *Client) Changed() <-chan struct{} { return c.changed }

// Signals receives what others sent with Signal. If 256 are waiting, more are dropped.
func (c *Client) Signals() <-chan Signal { return c.signals }

// signalRate is under the lobby's limit on requests. Players' calls could otherwise goad a host into the flood that
// closes its socket, and so into losing its match.
const signalRate = 90

// Signal sends up to [MaxSignal] bytes of text from a player to the host, or from the host to a player. It is lost,
// with no error, if the other is not connected. Past 90 a second, after a burst of twice that, it is [ErrLimit].
func (c *Client) Signal(ctx context.Context, to Peer, data string) error {
	if !c.pace.Allow() {
		return ErrLimit.Because("a client may send %d signals a second", signalRate)
	}
	_, err := c.ask(ctx, Message{Op: "signal", Peer: to, Data: data})
	return err
}

// List returns a page of the public matches that pass a filter.
func (c *Client) List(ctx context.Context, f Filter) (Page, error) {
	answer, err := c.ask(ctx, Message{Op: "list", Filter: &f})
	return expect(answer.Page, err)
}

// Find returns a match by its id, private or not, without joining it.
func (c *Client) Find(ctx context.Context, id string) (Match, error) {
	answer, err := c.ask(ctx, Message{Op: "find", Request: &Request{Match: id}})
	return expect(answer.Match, err)
}

// Close leaves the match, waiting up to a second for the lobby to hear of it, and disconnects.
func (c *Client) Close() error {
	if s := c.State(); s.Online && s.Hosting {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = c.Leave(ctx) // an entry that is left behind expires
	}
	c.Abandon()
	return nil
}

// Abandon disconnects as a crash would. A match that this client hosts stays, for a successor to claim.
func (c *Client) Abandon() {
	c.stop()
	c.running.Wait()
}

func expect[T any](part *T, err error) (whole T, _ error) {
	switch {
	case err != nil:
		return whole, err
	case part == nil:
		return whole, ErrInvalid.Because("the lobby's answer is incomplete")
	}
	return *part, nil
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
