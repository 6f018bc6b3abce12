//go:build linux

package peer

import (
	"time"

	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

// riposteLibrary is packages transport and socket with their defaults.
type riposteLibrary struct{}

// machine is what a transport.Server and a transport.Client have in common.
type machine interface {
	Receive(transport.Packet)
	Flush(time.Time, func(transport.Packet))
}

type riposteEndpoint struct {
	config  Config
	socket  *socket.Socket
	machine machine
	conns   []*transport.Conn
	sent    uint64
}

func (riposteLibrary) Listen(c Config) (Endpoint, int, error) {
	s, err := socket.Listen(loopback)
	if err != nil {
		return nil, 0, err
	}
	e := &riposteEndpoint{config: c, socket: s}
	e.machine, err = transport.NewServer(transport.ServerConfig{Admit: func(r *transport.Request) error {
		e.conns = append(e.conns, r.Conn)
		return nil
	}})
	return e, int(s.LocalAddr().Port()), err
}

func (riposteLibrary) Dial(address string, c Config) (Endpoint, error) {
	s, server, err := socket.Dial(address)
	if err != nil {
		return nil, err
	}
	client, err := transport.NewClient(transport.ClientConfig{Server: server})
	return &riposteClient{riposteEndpoint{config: c, socket: s, machine: client}, client}, err
}

func (e *riposteEndpoint) Receive() error {
	if err := e.socket.Receive(e.machine.Receive); err != nil {
		return err
	}
	for i, conn := range e.conns {
		for m, ok := conn.Receive(); ok; m, ok = conn.Receive() {
			e.config.Deliver(i, m.Data)
		}
		if err := conn.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (e *riposteEndpoint) Send(conn int, msg []byte) error {
	if e.config.Reliable {
		return e.conns[conn].Send(transport.Reliable(0), msg)
	}
	return e.conns[conn].Send(transport.Unreliable(0), msg)
}

func (e *riposteEndpoint) Flush() error {
	e.machine.Flush(time.Now(), func(p transport.Packet) {
		e.sent += uint64(len(p.Data))
		e.socket.Send(p)
	})
	return e.socket.Flush()
}

func (e *riposteEndpoint) Wait(deadline time.Time) error { return e.socket.Wait(deadline) }
func (e *riposteEndpoint) Connected() bool               { return len(e.conns) > 0 }
func (e *riposteEndpoint) BytesSent() uint64             { return e.sent }

type riposteClient struct {
	riposteEndpoint
	client *transport.Client
}

func (c *riposteClient) Receive() error {
	if err := c.riposteEndpoint.Receive(); err != nil {
		return err
	}
	if conn := c.client.Conn(); conn != nil && len(c.conns) == 0 {
		c.conns = append(c.conns, conn)
	}
	return c.client.Err()
}
