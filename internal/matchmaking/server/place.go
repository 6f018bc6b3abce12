package server

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/lobby"
)

const iceInterval = 5 * time.Minute

// A place is a session's part in a match.
type place struct {
	grant       lobby.Grant // the newest that it has been sent, or zero
	told        headline
	iceAt       time.Time
	password    string
	warranted   bool           // a host of the match has named it as a successor
	listing     *lobby.Listing // what it resumed with, in case it comes to host a stub
	unsubscribe []func()
}

// A match's id is the topic of changes to its headline or successors, and a mailbox is that of one member's signals.
func mailbox(match string, p lobby.Peer) string { return match + "/" + p.String() }

func (c *session) hosting() bool {
	return c.place.grant.Host == c.peer && c.place.grant.HostKey == c.hostKey
}

func (c *session) hosts(e *entry) bool { return e.Host == c.peer && e.Lease.Grant.Host == c.hostKey }

// admit puts the session in a match, and answers with a ticket.
func (c *session) admit(ctx context.Context, e *entry, spectator bool, answer *lobby.Message) error {
	answer.Ticket = lobby.Ticket{
		Match: e.ID, Player: c.peer.Key, Account: c.account, Spectator: spectator, Expires: time.Now().Add(ticketLife),
	}.Sign(c.config.Key)
	return c.enter(ctx, e, answer)
}

func (c *session) enter(ctx context.Context, e *entry, answer *lobby.Message) error {
	if c.place.grant.Match != e.ID {
		if err := errors.Join(c.leave(ctx, &lobby.Message{}, nil), c.subscribe(ctx, e.ID)); err != nil {
			c.forget()
			return err
		}
	}
	c.report(e, answer)
	answer.ICE = c.ice()
	if c.confined != "" {
		answer.Pass = c.pass(c.request.Header.Get("Origin"), e.ID)
	}
	return nil
}

func (c *session) subscribe(ctx context.Context, id string) error {
	nudge := func([]byte) { offer(c.news, struct{}{}) }
	for topic, deliver := range map[string]func([]byte){
		id:                  nudge,
		mailbox(id, c.peer): func(signal []byte) { offer(c.signals, signal) },
	} {
		cancel, err := c.config.Store.Subscribe(ctx, topic, deliver, func() { offer(c.deaf, struct{}{}) })
		if err != nil {
			return c.matches.outages.note(err)
		}
		c.place.unsubscribe = append(c.place.unsubscribe, cancel)
	}
	nudge(nil) // for what changed before the subscription began
	return nil
}

func offer[T any](queue chan T, item T) {
	select {
	case queue <- item:
	default:
	}
}

// report writes how a match stands into a message that is about to be sent.
func (c *session) report(e *entry, m *lobby.Message) {
	match := e.match(time.Now())
	m.Match, m.HostGone, m.Grant = &match, e.Lease.Closed, match.Grant().Sign(c.config.Key)
	c.place.grant, c.place.told = match.Grant(), e.headline()
	if c.named(e) {
		m.Warrant, c.place.warranted = c.warrant(e.ID), true
	}
	if c.hosting() && match.Listing.Migrate {
		c.ping.Reset(migration.Heartbeat)
	} else {
		c.ping.Reset(slowPing)
	}
}

// tell pushes whatever is new in the session's match.
func (c *session) tell(ctx context.Context) error {
	e, _, err := c.matches.load(ctx, c.place.grant.Match)
	switch {
	case err != nil:
		return err
	case e.ID == "" || e.headline() == c.place.told && (c.place.warranted || !c.named(e)):
		return nil
	case e.Lease.Grant.Epoch < c.place.grant.Epoch:
		return errForgotten
	case e.Ended:
		c.forget()
		return c.send(ctx, &lobby.Message{Op: "ended", Data: e.ID})
	}
	news := &lobby.Message{Op: "match"}
	c.report(e, news)
	return c.send(ctx, news)
}

func (c *session) ice() []lobby.ICEServer {
	if c.config.ICE == nil {
		return nil
	}
	c.place.iceAt = time.Now()
	base, err := url.Parse(c.baseURL(c.request))
	if err != nil {
		return nil
	}
	return c.config.ICE(Holder{c.place.grant.Match, c.peer, base.Hostname()})
}

func (c *session) refreshICE(ctx context.Context) error {
	if c.config.ICE == nil || c.place.grant.Match == "" || time.Since(c.place.iceAt) < iceInterval {
		return nil
	}
	if e, _, err := c.matches.load(ctx, c.place.grant.Match); err != nil || !e.exists() {
		return err // a match that has expired earns no more of the relay
	}
	return c.send(ctx, &lobby.Message{Op: "ice", ICE: c.ice()})
}

// leave frees the session's reservation, and ends the match that it hosts unless it is yielding.
func (c *session) leave(ctx context.Context, request, _ *lobby.Message) error {
	if c.place.grant.Match == "" {
		return nil
	}
	defer c.forget()
	e, err := c.matches.change(ctx, c.place.grant.Match, func(e *entry, now time.Time) error {
		if !e.exists() {
			return errNotFound
		}
		e.release(c.peer)
		if c.hosts(e) {
			c.keep(e, request, now)
			e.Ended = !e.Lease.Yielded
		}
		return nil
	})
	if errors.Is(err, errNotFound) {
		return nil
	} else if err == nil && e.Ended {
		c.config.Log.Info("match ended", "code", logged(e))
	}
	return err
}

func (c *session) forget() {
	for _, cancel := range c.place.unsubscribe {
		cancel()
	}
	c.place = place{}
	c.ping.Reset(slowPing)
}
