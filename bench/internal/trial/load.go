//go:build linux

package trial

import (
	"context"
	"fmt"
	"time"
)

// The sizes of the messages from and to a client.
const (
	UpSize   = 32
	DownSize = 200
)

// A Load is many clients, with a socket each, that trade one unreliable message a tick with a server.
type Load struct {
	Clients int
	// Rate is the ticks in a second.
	Rate int
	// Duration is the time measured. Ticks run for a quarter as long before it and after it.
	Duration time.Duration
}

// A Cost is what a Load took of a server.
type Cost struct {
	// CPU is user and system time, in microseconds for a client and a tick.
	CPU float64
	// Heap is the live bytes that a client adds, stacks included. It is not measured for ENet.
	Heap     float64
	Up, Down Flow
}

// A Flow describes one direction.
type Flow struct {
	// Delivered is the share of the messages that arrived and were verified.
	Delivered float64
	// Overhead is all UDP payload sent, with acknowledgements and pings, for one message and less that message.
	Overhead float64
}

// usage is the result of a server or of its clients, over the measured ticks.
type usage struct {
	User, System              time.Duration
	Verified, BytesSent, Heap int64
}

// Run puts the load on a server that is pinned to one processor. The clients share the other processors.
func (l Load) Run(ctx context.Context, p Peer) (Cost, error) {
	o := childArgs{role: "server", clients: l.Clients, rate: l.Rate}
	o.ticks = max(int(l.Duration/o.period()), 1)
	o.warmUp = max(o.ticks/4, 5)
	ctx, cancel := limit(ctx, 2*l.Duration)
	defer cancel()
	_, one, others, err := Processors()
	if err != nil {
		return Cost{}, err
	}
	server, err := p.start(ctx, o, one)
	if err != nil {
		return Cost{}, err
	}
	defer server.stop()
	var at listening
	if err := server.read(&at); err != nil {
		return Cost{}, err
	}
	o.role, o.port = "clients", at.Port
	clients, err := p.start(ctx, o, others)
	if err != nil {
		return Cost{}, err
	}
	defer clients.stop()
	var s, c usage
	if err := clients.read(&c); err != nil {
		return Cost{}, err
	}
	if err := server.read(&s); err != nil {
		return Cost{}, err
	}
	if s.Verified == 0 || c.Verified == 0 {
		return Cost{}, fmt.Errorf("%s delivered %d messages up and %d down", p.Name, s.Verified, c.Verified)
	}
	return costOf(o, s, c), nil
}

func costOf(o childArgs, server, clients usage) Cost {
	messages := float64(o.clients * o.ticks)
	flow := func(from, to usage, size float64) Flow {
		return Flow{Delivered: float64(to.Verified) / messages, Overhead: float64(from.BytesSent)/messages - size}
	}
	return Cost{
		CPU:  (server.User + server.System).Seconds() * 1e6 / messages,
		Heap: float64(server.Heap) / float64(o.clients),
		Up:   flow(clients, server, UpSize),
		Down: flow(server, clients, DownSize),
	}
}
