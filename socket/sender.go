package socket

import "github.com/riposte-net/riposte/transport"

// A sender lets one more goroutine send through a socket, in batches of its own and without waiting for the others.
// Once the socket is closed it sends nothing.
type sender struct{ queue queue }

// NewSender is for the match router, which reaches the port through package private. Any goroutine may call it.
func (p *port) NewSender() *sender { return &sender{newQueue(p)} }

// Send queues a packet. It leaves at the next Flush at the latest.
func (s *sender) Send(p transport.Packet) {
	if len(p.Data) <= transport.MaxPacket {
		s.queue.send(p)
	}
}

// Flush sends the queued packets.
func (s *sender) Flush() { s.queue.flush() }
