package server

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
)

// An operation fills in the answer to a request.
type operation struct {
	run func(c *session, ctx context.Context, request, answer *message) error
	// costly ones count against the address, and not only the socket.
	costly bool
}

var operations = map[string]operation{
	"list":   {(*session).list, true},
	"find":   {(*session).find, true},
	"host":   {(*session).host, true},
	"join":   {(*session).join, true},
	"quick":  {(*session).quick, true},
	"resume": {(*session).resume, true},
	"update": {(*session).update, false},
	"claim":  {(*session).claim, false},
	"signal": {(*session).signal, false},
	"leave":  {(*session).leave, false},
}

// errMatchLost closes a socket whose match the store has lost, so that its client comes back and describes it again.
var errMatchLost = wire.CodeUnavailable.Because("the lobby has lost the match: reconnect and resume")

// answer returns an error only to close the socket.
func (c *session) answer(life context.Context, request *message) error {
	ctx, cancel := context.WithTimeout(life, requestTimeout)
	defer cancel()
	if request.Op == "pong" && c.pongs.Allow() { // apart, so that a host which is busy signalling keeps its lease
		return c.renew(ctx, request)
	}
	c.counts.requests.Add(1)
	answer := &message{}
	err := c.run(ctx, request, answer)
	if err != nil {
		answer = &message{Error: c.refusal(err)}
	}
	answer.Op, answer.ID = "answer", request.ID
	if failed := c.send(life, answer); failed != nil || answer.Error == nil {
		return failed
	}
	if answer.Error == errMatchLost || !c.refusals.Allow() {
		return err
	}
	return nil
}

func (c *session) run(ctx context.Context, request, answer *message) error {
	op, known := operations[request.Op]
	switch {
	case !c.requests.Allow() || request.Op == "pong":
		return wire.CodeLimit.Because("a connection may make %d requests a second", socketRate)
	case request.Error != nil:
		return request.Error
	case !known:
		return wire.CodeInvalid.Because("there is no op %.32q", request.Op)
	case op.costly:
		if err := c.quota.charge(); err != nil {
			return err
		}
	}
	return op.run(c, ctx, request, answer)
}

func missing(field string) error { return wire.CodeInvalid.Because("the request has no %s", field) }

// mayEnter keeps a confined page to its match. A match that is not chosen yet has no id.
func (c *session) mayEnter(id string) error {
	if c.confined != "" && c.confined != id {
		return wire.CodeForbidden.Because("this page belongs to one match: reach the others from the lobby's page")
	}
	return nil
}

func (c *session) list(ctx context.Context, request, answer *message) error {
	if request.Filter == nil {
		request.Filter = new(lobby.Filter)
	}
	page, err := c.matches.list(ctx, *request.Filter)
	answer.Page = &page
	return err
}

func (c *session) find(ctx context.Context, request, answer *message) error {
	if request.Request == nil {
		return missing("request")
	}
	return c.quota.guess(func() error {
		match, err := c.matches.find(ctx, request.Request.Match)
		answer.Match = &match
		return errors.Join(c.mayEnter(readID(request.Request.Match)), err)
	})
}

func (c *session) join(ctx context.Context, request, answer *message) error {
	r := request.Request
	if r == nil {
		return missing("request")
	}
	id := readID(r.Match)
	if err := c.mayEnter(id); err != nil {
		return err
	}
	try := func() error {
		e, err := c.matches.change(ctx, id, func(e *entry, now time.Time) error { return c.seat(e, r, now) })
		if err != nil {
			return err
		}
		return c.admit(ctx, e, r.Spectator, answer)
	}
	if r.Resume && id == c.membership.grant.Match && c.membership.password == r.Password {
		return try() // it has been let in before, so a neighbour's guesses must not keep it out
	}
	err := c.quota.guess(try)
	if err == nil {
		c.membership.password = r.Password
	}
	return err
}

// seat decides whether the session may join a match.
func (c *session) seat(e *entry, r *lobby.Request, now time.Time) error {
	switch {
	case !e.exists():
		return errNotFound
	case e.stub():
		return wire.CodeUnavailable.Because("the match's host has not yet returned to the lobby: try again")
	case c.hosts(e), r.Resume && e.seatsOf(c.peer) > 0:
		return nil
	case e.Lock != nil && r.Password == "":
		return lobby.ErrPassword
	case e.Lock != nil && !hmac.Equal(e.Lock, c.matches.lock(e.ID, r.Password)):
		return wire.CodePassword.Because("the password is wrong")
	case !e.hosted(now) && e.ID != c.membership.grant.Match:
		return wire.CodeUnavailable.Because("the lobby has lost the match's host: try again")
	case !r.Spectator:
		return e.promise(c.peer, now)
	}
	return nil
}

func (c *session) quick(ctx context.Context, request, answer *message) error {
	f := request.Filter
	if f == nil || f.Game == "" {
		return missing("filter with a game")
	}
	if err := c.mayEnter(""); err != nil {
		return err
	}
	if own := request.Listing; own != nil {
		if err := c.checkListing(request); err != nil {
			return err
		}
		if own.Private || own.Password != "" || !f.Passes(lobby.Match{Listing: *own, Free: own.Seats}) {
			return wire.CodeInvalid.Because("a quick match's listing must be open to all and pass its own filter")
		}
	}
	e, err := c.quickMatch(ctx, c.identity, *f, request.Listing)
	if err != nil {
		return err
	}
	return c.admit(ctx, e, false, answer)
}

func (c *session) signal(ctx context.Context, request, _ *message) error {
	p := &c.membership
	switch {
	case p.grant.Match == "" || !c.hosting() && request.Peer != p.grant.Host:
		return wire.CodeForbidden.Because("signals go only between a match's host and its players")
	case len(request.Data) > wire.MaxSignal:
		return wire.CodeInvalid.Because("the signal is %d bytes, and the limit is %d",
			len(request.Data), wire.MaxSignal)
	}
	data, err := json.Marshal(message{Op: "signal", Peer: c.peer, Data: request.Data})
	if err != nil {
		return err
	}
	return c.config.Store.Publish(ctx, mailbox(p.grant.Match, request.Peer), data)
}
