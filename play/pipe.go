package play

import (
	"io"
	"time"

	"github.com/riposte-net/riposte/internal/net/inbox"
	"github.com/riposte-net/riposte/transport"
)

// pipeCapacity is the most packets that wait at either end of a pipe.
const pipeCapacity = 512

// Pipe returns the two ends of an in-memory link, which may be on different goroutines: one for HostConfig.Links and
// one for Join, with the address to give as ClientConfig.Server. As with UDP, closing one end only silences it.
func Pipe() (host, player transport.Link, server transport.Addr) {
	up, down := inbox.New(pipeCapacity), inbox.New(pipeCapacity)
	return &pipeEnd{in: up, out: down}, &pipeEnd{in: down, out: up}, transport.Addr{Via: 1}
}

type pipeEnd struct {
	in, out *inbox.Inbox
	err     error
}

func (e *pipeEnd) Receive(deliver func(transport.Packet)) error {
	if e.err == nil {
		e.in.Drain(deliver)
	}
	return e.err
}

func (e *pipeEnd) Send(p transport.Packet) {
	if e.err == nil {
		p.At = time.Now()
		e.out.Put(p)
	}
}

func (e *pipeEnd) Flush() error { return e.err }

func (e *pipeEnd) Close() error {
	e.err = io.ErrClosedPipe
	return nil
}
