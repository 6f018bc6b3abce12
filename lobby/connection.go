package lobby

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/url"
	"strings"
	"time"
)

const (
	patience = 10 * time.Second // for a connection, or an answer
	maxQuiet = 15 * time.Second // three of the lobby's slowest pings

	// The longest wait between attempts is well inside the time that a restarted lobby gives hosts to return.
	firstRetry, longestRetry = 50 * time.Millisecond, time.Second
)

// A carrier is a WebSocket. One goroutine receives, and any may send or close.
type carrier interface {
	send(ctx context.Context, m *Message) error
	receive(ctx context.Context) (*Message, error)
	close()
}

// A call is a request that waits for its answer.
type call struct {
	request *Message
	answer  chan *Message
}

// connect opens a socket, proves the client's key, and takes up its place again.
func (c *Client) connect(ctx context.Context) (carrier, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	wire, err := openCarrier(ctx, c.socketURL())
	if err != nil {
		return nil, err
	}
	err = c.greet(ctx, wire)
	if err == nil {
		err = c.resume(ctx, wire)
	}
	if err != nil {
		wire.close()
		return nil, err
	}
	return wire, nil
}

func (c *Client) socketURL() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	match := c.place.match.ID
	if match == "" {
		match = c.link.Match
	}
	return "ws" + strings.TrimPrefix(c.link.Lobby, "http") +
		"/v1/socket?match=" + url.QueryEscape(match) + "&pass=" + url.QueryEscape(c.place.pass)
}

func (c *Client) greet(ctx context.Context, wire carrier) error {
	hello, err := wire.receive(ctx)
	if err != nil {
		return err
	}
	if hello.Error != nil {
		return hello.Error
	}
	c.mu.Lock()
	if c.link.Key == (Key{}) {
		c.link.Key = hello.Key
	}
	trusted := c.link.Key == hello.Key
	if trusted {
		c.skew = time.Until(time.UnixMilli(hello.Time))
	}
	c.mu.Unlock()
	if !trusted {
		return ErrForbidden.Because("the lobby has another key than expected: it lost its key file, or is an impostor")
	}
	login := Message{Op: "login", Peer: c.Self(), HostKey: c.config.HostKey.Public()}
	login.Proof, err = Proof(c.config.Key, hello.Challenge, hello.Key, login.Peer)
	if err != nil {
		return err
	}
	login.HostProof, err = Proof(c.config.HostKey, hello.Challenge, hello.Key, login.Peer)
	if err != nil {
		return err
	}
	if c.config.Token != nil {
		login.Token = c.config.Token()
	}
	_, err = exchange(ctx, wire, &login)
	return err
}

// resume ends with the client online. If the lobby will not have it back in its match, it is online in none.
func (c *Client) resume(ctx context.Context, wire carrier) (err error) {
	c.mu.Lock()
	p := c.place
	c.mu.Unlock()
	var answer *Message
	if p.match.ID != "" {
		answer, err = exchange(ctx, wire, &Message{
			Op: "resume", Grant: p.grant, Listing: &p.listing, Seated: p.seated,
			Successors: p.successors, Yield: p.yield, Warrant: p.warrant, Ticket: p.ticket,
		})
		if err != nil && (answer == nil || passing(err)) {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && answer != nil {
		err = c.follow(answer)
	}
	switch {
	case p.match.ID != c.place.match.ID:
		return ErrUnavailable // it left meanwhile, and the next socket will be in no match
	case err != nil:
		c.place = place{lost: err}
	}
	c.wire = wire
	close(c.online)
	nudge(c.changed)
	return nil
}

// exchange makes a request on a socket that nobody else is using yet.
func exchange(ctx context.Context, wire carrier, request *Message) (*Message, error) {
	request.ID = -1
	if err := wire.send(ctx, request); err != nil {
		return nil, err
	}
	for {
		switch answer, err := wire.receive(ctx); {
		case err != nil:
			return nil, err
		case answer.Error != nil:
			return answer, answer.Error
		case answer.ID == request.ID:
			return answer, nil
		}
	}
}

func (c *Client) stayConnected(ctx context.Context, wire carrier) {
	for wire != nil {
		err := c.listen(ctx, wire)
		wire.close()
		c.goOffline(ErrUnavailable.Because("the lobby was lost: %v", err))
		wire = c.reconnect(ctx)
	}
}

func (c *Client) reconnect(ctx context.Context) carrier {
	for wait := firstRetry; pause(ctx, wait/2+rand.N(wait/2)); wait = min(2*wait, longestRetry) {
		wire, err := c.connect(ctx)
		if err == nil {
			return wire
		}
		c.mu.Lock()
		c.offline = err
		c.mu.Unlock()
	}
	return nil
}

func (c *Client) goOffline(why *Refusal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wire, c.offline, c.online = nil, why, make(chan struct{})
	for id, call := range c.awaiting {
		call.answer <- &Message{Error: why}
		delete(c.awaiting, id)
	}
	nudge(c.changed)
}

func (c *Client) listen(life context.Context, wire carrier) error {
	for {
		ctx, cancel := context.WithTimeout(life, maxQuiet)
		m, err := wire.receive(ctx)
		if err == nil {
			c.take(m)
		}
		cancel()
		if err != nil {
			return err
		}
	}
}

func (c *Client) take(m *Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, ok := c.awaiting[m.ID]; ok {
		delete(c.awaiting, m.ID)
		c.settle(call.request, m)
		call.answer <- m
		return
	}
	switch m.Op {
	case "ping":
		nudge(c.renewed)
	case "match":
		_ = c.follow(m) // news that the lobby did not sign is no news
	case "ice":
		c.place.ice = m.ICE
		nudge(c.changed)
	case "signal":
		select {
		case c.signals <- Signal{m.Peer, m.Data}:
		default:
		}
	case "ended":
		if m.Data == c.place.match.ID {
			c.place = place{lost: ErrEnded}
			nudge(c.changed)
		}
	}
}

// settle applies an answer here, and not in the caller's goroutine, so that it cannot be overtaken by later news.
func (c *Client) settle(request, answer *Message) {
	var err error
	switch {
	case answer.Error != nil:
	case request.Op == "host", request.Op == "join", request.Op == "quick":
		err = c.enter(request, answer)
	case request.Op == "claim":
		err = c.follow(answer)
	}
	if err != nil {
		answer.Error = ErrForbidden.Because("%v", err)
	}
}

// ask makes a request. If the caller gives up, a late answer still changes the client's state, as it has the lobby's.
func (c *Client) ask(caller context.Context, request Message) (Message, error) {
	if len(request.Data) > MaxSignal {
		return Message{}, ErrInvalid.Because("the signal is %d bytes, and the limit is %d",
			len(request.Data), MaxSignal)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), patience)
	defer cancel()
	answers := make(chan *Message, 1)
	for online := c.post(ctx, call{&request, answers}); ; {
		select {
		case <-online:
			online = c.post(ctx, call{&request, answers})
		case answer := <-answers:
			if answer.Error != nil {
				return Message{}, answer.Error
			}
			return *answer, nil
		case <-caller.Done():
			return Message{}, caller.Err()
		case <-ctx.Done():
			return Message{}, ErrUnavailable.Because("the lobby has not answered for %v", patience)
		case <-c.stopped:
			return Message{}, errors.New("the lobby's client is closed")
		}
	}
}

// post sends a call, or if the client is offline returns a channel to wait on before trying again.
func (c *Client) post(ctx context.Context, call call) <-chan struct{} {
	c.mu.Lock()
	wire, online := c.wire, c.online
	if wire != nil {
		c.lastID++
		call.request.ID = c.lastID
		c.awaiting[c.lastID] = call
	}
	c.mu.Unlock()
	if wire == nil {
		return online
	}
	if wire.send(ctx, call.request) != nil {
		wire.close() // which fails every call
	}
	return nil
}

// passing reports whether the same request may do better later.
func passing(err error) bool { return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrLimit) }

// pause reports whether it waited the whole time.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
