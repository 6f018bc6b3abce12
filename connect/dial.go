package connect

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

const defaultTimeout = 10 * time.Second

// Dialer holds a client's settings. The zero value is what [Dial] uses.
type Dialer struct {
	// Key is the client's identity. If it is zero, each connection gets a fresh one.
	Key transport.Key
	// ServerKey is the key that the server must prove. If it is zero, the client takes the key that it is shown, and
	// someone who controls the path can pose as the server.
	ServerKey transport.PublicKey
	// Protocol must equal the server's.
	Protocol string
	// Password is proved to the server, and never sent.
	Password string
	// Hello, of up to 512 bytes, reaches the server as Peer.Hello: a name or a ticket, for example.
	Hello []byte
	// Timeout ends a handshake that has taken this long, or a connection that has been silent this long.
	// The default is 10 seconds and the limit is an hour.
	Timeout time.Duration
	// MaxMessage is the size of the largest reliable message that the server may send. The default is 16 MiB and the
	// limit is 256 MiB.
	MaxMessage int
}

// Dial connects to the server at a "host:port" address, as the zero [Dialer] does.
func Dial(ctx context.Context, address string) (*Conn, error) { return Dialer{}.Dial(ctx, address) }

// Dial connects to the server at a "host:port" address. The context bounds the handshake, and has no later effect.
//
// A server's refusal is a [*transport.Refusal]: it matches [transport.ErrRefused] and its reason, such as
// [transport.ErrFull]. Other errors match [transport.ErrTimeout] or [transport.ErrServerKey] where they apply.
func (d Dialer) Dial(ctx context.Context, address string) (*Conn, error) {
	resolved, err := resolve(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	s, server, err := socket.Dial(resolved)
	if err != nil {
		return nil, err
	}
	conn, err := d.dialOn(ctx, s, server)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	return conn, nil
}

// resolve looks a host's name up within the context, and prefers IPv4 as [Listen] does.
func resolve(ctx context.Context, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", fmt.Errorf("%w: write the address as HOST:PORT", err)
	}
	if _, err := netip.ParseAddr(host); err == nil || host == "" {
		return address, nil
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return "", err
	}
	first4 := slices.IndexFunc(found, func(a netip.Addr) bool { return a.Unmap().Is4() })
	return net.JoinHostPort(found[max(first4, 0)].Unmap().String(), port), nil
}

// dialOn takes the link over, and closes it on failure.
func (d Dialer) dialOn(ctx context.Context, l link, server transport.Addr) (*Conn, error) {
	timeout := cmp.Or(d.Timeout, defaultTimeout)
	client, err := transport.NewClient(transport.ClientConfig{
		Config: transport.Config{Key: d.Key, Timeout: timeout, MaxMessage: d.MaxMessage},
		Server: server, ServerKey: d.ServerKey, Protocol: d.Protocol, Password: d.Password, Hello: d.Hello,
	})
	if err != nil {
		_ = l.Close()
		return nil, err
	}
	c := &Conn{pump: newPump(l, client), ownsPump: true, timeout: timeout}
	go c.pump.run()
	var refusal error
	err = c.pump.await(ctx, func() bool {
		c.conn, refusal = client.Conn(), client.Err()
		return c.conn != nil || refusal != nil
	})
	if c.conn == nil {
		c.pump.do(func() { client.Close("") })
		c.pump.stop()
		return nil, cmp.Or(err, refusal)
	}
	return c, nil
}
