package socket

import "github.com/riposte-net/riposte/transport"

// A Sender lets one more goroutine send through a socket, in batches of its own and without waiting for the others.
// Once the socket is closed it sends nothing.
type Sender struct{ queue queue }

// NewSender returns a sender for the socket.
func (s *Socket) NewSender() *Sender { return &Sender{newQueue(s.port)} }

// Send queues a packet. It leaves at the next Flush at the latest.
func (s *Sender) Send(p transport.Packet) {
	if len(p.Data) <= transport.MaxPacket {
		s.queue.send(p)
	}
}

// Flush sends the queued packets.
func (s *Sender) Flush() { s.queue.flush() }
