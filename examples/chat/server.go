package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/connect"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxMembers     = 64
	linesPerSecond = 2
	burstOfLines   = 10
	// patience is how long the room waits for one member before it drops them.
	patience = time.Second
)

var validName = regexp.MustCompile(`^[\pL\pM\pN_-]+$`)

func listen(address string) (*connect.Listener, error) {
	config := connect.ListenConfig{Protocol: protocol, MaxConns: maxMembers, MaxMessage: maxLine, Admit: admit}
	return config.Listen(address)
}

func admit(p connect.Peer) error {
	if len(p.Hello) > maxName || !validName.Match(p.Hello) {
		return fmt.Errorf("choose a name of letters, digits, - and _, in up to %d bytes", maxName)
	}
	return nil
}

// serve runs the room until the context ends.
func serve(ctx context.Context, l *connect.Listener) error {
	var r room
	var hosts sync.WaitGroup
	defer hosts.Wait()
	defer dismiss(l.Shutdown, "the room has closed")
	for {
		conn, err := l.Accept(ctx)
		if err != nil && ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		hosts.Go(func() { r.host(context.WithoutCancel(ctx), conn) })
	}
}

type room struct {
	members sync.Map // of *connect.Conn
}

// host passes on one member's lines until their connection ends.
func (r *room) host(ctx context.Context, conn *connect.Conn) {
	defer dismiss(conn.Shutdown, "")
	name := string(conn.Peer().Hello)
	r.members.Store(conn, nil)
	r.announce(ctx, "* "+name+" joined")
	defer r.announce(ctx, "* "+name+" left")
	defer r.members.Delete(conn)
	for pace := rate.NewLimiter(linesPerSecond, burstOfLines); ; {
		m, err := conn.Receive(ctx)
		switch {
		case err != nil:
			return
		case len(m.Data) > maxLine: // MaxMessage binds only reliable channels
			dismiss(conn.Shutdown, fmt.Sprintf("a line may hold %d bytes", maxLine))
		case !pace.Allow():
			dismiss(conn.Shutdown, fmt.Sprintf("too fast: keep to %d lines a second", linesPerSecond))
		default:
			r.announce(ctx, name+": "+plain(m.Data))
		}
	}
}

func (r *room) announce(ctx context.Context, line string) {
	for member := range r.members.Range {
		conn := member.(*connect.Conn)
		ctx, cancel := context.WithTimeout(ctx, patience)
		if err := conn.Send(ctx, transport.Reliable(0), []byte(line)); errors.Is(err, context.DeadlineExceeded) {
			_ = conn.Shutdown(ctx, "you have fallen too far behind")
		}
		cancel()
	}
}

// dismiss ends a connection or a listener. Lines that it cannot deliver in time are not worth reporting.
func dismiss(shutdown func(context.Context, string) error, reason string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = shutdown(ctx, reason)
}
