package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

const (
	defaultBacklog    = 1024
	defaultMaxMessage = 1 << 20
)

// ListenConfig holds a server's settings. The zero value is what [Listen] uses.
type ListenConfig struct {
	// Key is the server's identity, which clients may pin. If it is zero, a fresh one is made.
	Key transport.Key
	// Protocol names the application and its version, in up to 255 bytes. A client with another is refused.
	Protocol string
	// Password, unless empty, is what a client must know.
	Password string
	// Admit, unless nil, judges each client that has passed the other checks. An error refuses the client with that
	// text. All traffic waits for Admit, so it must be quick, and must not call the listener or its connections.
	Admit func(Peer) error
	// MaxConns is the number of open connections at which clients are refused. The default is 4,096 and the limit
	// is 32,768.
	MaxConns int
	// Backlog is the number of connections waiting for Accept at which clients are refused. The default is 1,024.
	Backlog int
	// Timeout ends a connection that has been silent this long. The default is 10 seconds and the limit is an hour.
	Timeout time.Duration
	// MaxMessage is the size of the largest reliable message that a client may send. Each client can make the server
	// hold about twice as much, and 10 MiB more. The default is 1 MiB and the limit is 256 MiB.
	MaxMessage int
}

// A Listener accepts connections on a UDP port, and carries their packets for as long as they last.
type Listener struct {
	config ListenConfig
	addr   netip.AddrPort
	pump   *pump

	// The pump's lock guards these.
	server  server
	backlog []*Conn
	closed  *transport.Closed
}

// server is a transport server that knows which Conns are still open.
type server struct {
	*transport.Server
	conns []*Conn
}

func (s *server) Flush(now time.Time, send func(transport.Packet)) {
	s.Server.Flush(now, send)
	s.conns = slices.DeleteFunc(s.conns, func(c *Conn) bool { return c.conn.Done() })
}

// Listen serves a "host:port" address, as the zero [ListenConfig] does.
func Listen(address string) (*Listener, error) { return ListenConfig{}.Listen(address) }

// Listen serves a "host:port" address. An empty host means every address of the machine, and port 0 a free port.
func (c ListenConfig) Listen(address string) (*Listener, error) {
	s, err := socket.Listen(address)
	if err != nil {
		return nil, err
	}
	l, err := c.listenOn(s, s.LocalAddr())
	if err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("listen on %s: %w", address, err)
	}
	return l, nil
}

func (c ListenConfig) listenOn(on link, addr netip.AddrPort) (*Listener, error) {
	if c.Backlog < 0 {
		return nil, fmt.Errorf("a Backlog of %d: use 0 for the default, or more", c.Backlog)
	}
	c.Backlog = cmp.Or(c.Backlog, defaultBacklog)
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	l := &Listener{config: c, addr: addr}
	s, err := transport.NewServer(transport.ServerConfig{
		Config:   transport.Config{Key: c.Key, Timeout: c.Timeout, MaxMessage: cmp.Or(c.MaxMessage, defaultMaxMessage)},
		Protocol: c.Protocol, Password: c.Password, MaxConns: c.MaxConns, Admit: l.admit,
	})
	if err != nil {
		return nil, err
	}
	l.server.Server = s
	l.pump = newPump(on, &l.server)
	go l.pump.run()
	return l, nil
}

func (l *Listener) admit(r *transport.Request) error {
	switch {
	case l.closed != nil:
		return errors.New(cmp.Or(l.closed.Reason, "the server is closing"))
	case len(l.backlog) >= l.config.Backlog:
		return &transport.Refusal{Reason: transport.ErrFull, Detail: "the server is busy: try again later"}
	}
	c := &Conn{pump: l.pump, hello: r.Hello, timeout: l.config.Timeout, conn: r.Conn}
	if l.config.Admit != nil {
		if err := l.config.Admit(c.peer()); err != nil {
			return err
		}
	}
	l.backlog, l.server.conns = append(l.backlog, c), append(l.server.conns, c)
	return nil
}

// Accept waits for the next client. Once the listener is closed, the error matches [transport.ErrClosed].
func (l *Listener) Accept(ctx context.Context) (*Conn, error) {
	var c *Conn
	var closed error
	err := l.pump.await(ctx, func() bool {
		switch {
		case l.closed != nil:
			closed = l.closed
		case len(l.backlog) > 0:
			c = l.backlog[0]
			l.backlog = slices.Delete(l.backlog, 0, 1)
		}
		return c != nil || closed != nil
	})
	return c, cmp.Or(err, closed)
}

// LocalAddr returns the address that the listener is bound to.
func (l *Listener) LocalAddr() netip.AddrPort { return l.addr }

// PublicKey returns the key that clients may pin as their Dialer.ServerKey.
func (l *Listener) PublicKey() transport.PublicKey { return l.server.PublicKey() }

// Close is [Listener.Shutdown] with no reason and no deadline.
func (l *Listener) Close() error { return l.Shutdown(context.Background(), "") }

// Shutdown refuses new clients, ends all the listener's connections side by side as [Conn.Shutdown] does, and releases
// the port. The error joins those of the connections.
func (l *Listener) Shutdown(ctx context.Context, reason string) error {
	var conns []*Conn
	l.pump.do(func() {
		l.closed = cmp.Or(l.closed, &transport.Closed{Reason: reason})
		conns, l.backlog = slices.Clone(l.server.conns), nil
		for _, c := range conns {
			c.beginClose(reason)
		}
	})
	interrupted := l.pump.await(ctx, func() bool {
		over := true
		for _, c := range conns {
			over = c.advanceClose() && over
		}
		return over
	})
	var errs []error
	l.pump.do(func() {
		for _, c := range conns {
			errs = append(errs, c.finishClose(interrupted))
		}
	})
	l.pump.stop()
	return errors.Join(errs...)
}
