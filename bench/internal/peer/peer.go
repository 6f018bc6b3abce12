//go:build linux

// Package peer puts Riposte and the Go libraries that it is compared with behind one interface.
//
// An endpoint lasts as long as its process, so none is ever closed.
package peer

import (
	"io"
	"sync"
	"time"
)

const (
	loopback = "127.0.0.1:0"
	// kernelBuffer is what package socket asks for. Every peer gets at least as much.
	kernelBuffer = 4 << 20
)

// An Endpoint is a server or one client. A server numbers its connections from 0, and a client has only that one.
type Endpoint interface {
	// Receive delivers what has arrived, unless the library does so on goroutines of its own.
	Receive() error
	// Send sends or queues a copy of msg.
	Send(conn int, msg []byte) error
	// Flush sends what is queued.
	Flush() error
	// Wait returns at the deadline, or earlier if Receive has work to do.
	Wait(deadline time.Time) error
	// Connected reports whether a client may send.
	Connected() bool
	// BytesSent is the UDP payload that has gone to the socket so far.
	BytesSent() uint64
}

// Config holds what a workload asks of an endpoint.
type Config struct {
	// Reliable selects reliable-ordered messages, which go from client to server only, in place of unreliable ones.
	Reliable bool
	// Size is the length of the incoming messages, by which a byte stream is cut up.
	Size int
	// Deliver and Fail may be called from any goroutine. Deliver is only lent msg.
	Deliver func(conn int, msg []byte)
	Fail    func(error)
}

// A Library makes endpoints on loopback.
type Library interface {
	Listen(Config) (server Endpoint, port int, err error)
	Dial(address string, c Config) (Endpoint, error)
}

// Libraries holds each library by its key in the results.
var Libraries = map[string]Library{
	"riposte": riposteLibrary{},
	"floor":   floorLibrary{},
	"kcp":     kcpLibrary{},
	"kcp_fec": kcpLibrary{fec: true},
	"quic":    quicLibrary{},
}

// selfDriven is the part of an Endpoint that a library with its own goroutines has no use for.
type selfDriven struct{}

func (selfDriven) Receive() error  { return nil }
func (selfDriven) Flush() error    { return nil }
func (selfDriven) Connected() bool { return true }

func (selfDriven) Wait(deadline time.Time) error {
	time.Sleep(time.Until(deadline))
	return nil
}

// roster numbers the connections that another goroutine accepts.
type roster[T any] struct {
	mu    sync.Mutex
	conns []T
}

func (r *roster[T]) add(conn T) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conns = append(r.conns, conn)
	return len(r.conns) - 1
}

func (r *roster[T]) all() []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.conns
}

// readStream cuts a byte stream into messages and delivers them, until it fails.
func (c Config) readStream(conn int, stream io.Reader) {
	msg := make([]byte, c.Size)
	for {
		if _, err := io.ReadFull(stream, msg); err != nil {
			c.Fail(err)
			return
		}
		c.Deliver(conn, msg)
	}
}
