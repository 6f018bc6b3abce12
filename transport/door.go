package transport

import (
	"cmp"
	"crypto/hmac"
	"fmt"
	"time"
)

// A Door runs the handshakes of a port that several servers share. A server is chosen for a client only once it has
// proved its address and key, so a forged packet starts nothing, and one set of limits covers the whole port.
//
// Give the door the packets that [Peek] calls handshakes, and answer each arrival with [Server.Welcome] or Refuse.
type Door struct {
	settings handshakeSettings
	endpoint *endpoint // of the connections that carry refusals
	acceptor *acceptor
}

// handshakeSettings are the settings that a handshake depends on.
type handshakeSettings struct {
	key                Key
	protocol, password string
	maxMessage         int
}

// An Arrival is a client that has finished its handshake, and awaits an answer. It may pass from one goroutine to
// another, and be offered to one server after another until one takes it.
type Arrival struct {
	Addr Addr
	Key  PublicKey
	// Match and Hello are those of the client's ClientConfig.
	Match string
	Hello []byte

	settings *handshakeSettings
	token    token
	session  session
	at       time.Time
	answered bool // a second answer would use the session's nonces again
}

// NewDoor returns a door to the servers that have this config's Key, Protocol, Password and MaxMessage.
func NewDoor(config ServerConfig) (*Door, error) {
	err := cmp.Or(checkRange("the length of Protocol", len(config.Protocol), maxProtocol), config.complete())
	if err != nil {
		return nil, err
	}
	g, err := newAcceptor(config.Config, config.Password)
	if err != nil {
		return nil, err
	}
	settings := handshakeSettings{config.Key, config.Protocol, config.Password, config.MaxMessage}
	d := &Door{settings, newEndpoint(config.Config), g}
	d.endpoint.isServer = true
	return d, nil
}

// Receive takes a packet, and returns the client whose handshake it completes, if any. The door itself refuses one that
// has the wrong protocol or password.
func (d *Door) Receive(p Packet) *Arrival {
	r, ok := parseRequest(p.Data)
	if !ok {
		return nil
	}
	if r.kind == kindHello {
		d.acceptor.takeHello(&r, p)
		return nil
	}
	who := d.acceptor.takeProof(&r, p)
	if who == nil {
		return nil
	}
	d.acceptor.forget(who.attempt)
	a := &Arrival{
		Addr: p.Addr, Key: who.session.peerKey, Match: string(who.attempt.match), Hello: who.hello,
		settings: &d.settings, token: r.token, session: who.session, at: p.At,
	}
	if err := d.screen(who); err != nil {
		d.Refuse(a, err, p.At)
		return nil
	}
	return a
}

func (d *Door) screen(who *provedClient) error {
	switch {
	case who.protocol != d.settings.protocol:
		return &Refusal{ErrVersion, fmt.Sprintf("another version: the server runs %.200q and this client %.200q: "+
			"use the same build", d.settings.protocol, who.protocol)}
	case d.settings.password != "" && !hmac.Equal(who.password, who.attempt.password):
		return &Refusal{Reason: ErrPassword}
	}
	return nil
}

// Refuse turns an arrival away, as an error from ServerConfig.Admit does. It does nothing to one that has its answer.
func (d *Door) Refuse(a *Arrival, why error, now time.Time) {
	if a.answered {
		return
	}
	a.answered = true
	conn, f := newConn(d.endpoint, a.session, a.Addr, now), refusalFrame(why)
	conn.end(f.err())
	conn.closeWith(f)
	conn.flush(now, func(p Packet) { d.acceptor.refuse(attemptID{a.Addr, a.token}, p) })
}

// Flush hands send the replies that are due.
func (d *Door) Flush(now time.Time, send func(Packet)) { d.acceptor.flush(now, send) }
