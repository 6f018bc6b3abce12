package enet

import (
	"slices"
	"time"
)

const (
	// overhead is what a stored command is charged beyond its data, so that empty ones are bounded too.
	overhead = 160
	// maxQueued and maxFlight keep the numbers in use far from wrapping, and inside libenet's window.
	maxQueued, maxFlight = 16384, 1024
	// maxSpare bounds the commands that are kept for reuse.
	maxSpare = 128
)

// An outbox holds a peer's commands until they are sent, and the reliable ones until they are acknowledged.
type outbox struct {
	queue   []*queuedCommand // not yet sent, in the order of Send
	flight  []*queuedCommand // reliable and sent, from the oldest that is unacknowledged
	unacked map[slot]*queuedCommand
	spare   []*queuedCommand

	stored, flying int // bytes
}

// A slot names a reliable command.
type slot struct {
	channel uint8
	number  uint16
}

type queuedCommand struct {
	command
	first, last time.Time
	tries       int
	acked       bool
}

func (o *outbox) hasRoom(commands, bytes, limit int) bool {
	return len(o.queue)+commands <= maxQueued && o.stored+commands*overhead+bytes <= limit
}

func (o *outbox) isEmpty() bool { return len(o.queue)+len(o.flight) == 0 }

// oldest returns the command that has waited longest for its acknowledgement, or nil.
func (o *outbox) oldest() *queuedCommand {
	if len(o.flight) == 0 {
		return nil
	}
	return o.flight[0]
}

func (o *outbox) push(c *command) {
	var p *queuedCommand
	if last := len(o.spare) - 1; last >= 0 {
		p, o.spare = o.spare[last], o.spare[:last]
	} else {
		p = new(queuedCommand)
	}
	buffer := p.data[:0]
	*p = queuedCommand{command: *c}
	p.data = buffer
	p.data = append(p.data, c.data...)
	o.queue = append(o.queue, p)
	o.stored += overhead + len(c.data)
}

func (o *outbox) release(p *queuedCommand) {
	o.stored -= overhead + len(p.data)
	if len(o.spare) < maxSpare {
		o.spare = append(o.spare, p)
	}
}

// launch sends the queue, but for the reliable commands that the window has no room for. It keeps the order of Send,
// since an unreliable message that came after a later reliable one would be dropped.
func (o *outbox) launch(d *datagram, window int, withinBandwidth func(size int) bool) {
	waiting := o.queue[:0]
	for _, p := range o.queue {
		switch {
		case p.flags&wantsAck == 0:
			if withinBandwidth(p.size()) {
				d.add(&p.command)
			}
			o.release(p)
		case len(waiting) > 0 || len(o.flight) == maxFlight || o.flying+p.size() > window:
			waiting = append(waiting, p)
		default:
			d.add(&p.command)
			o.track(p, d.at)
		}
	}
	clear(o.queue[len(waiting):])
	o.queue = waiting
}

func (o *outbox) track(p *queuedCommand, now time.Time) {
	if o.unacked == nil {
		o.unacked = map[slot]*queuedCommand{}
	}
	p.first, p.last, p.tries = now, now, 1
	o.flight, o.unacked[slot{p.channel, p.number}] = append(o.flight, p), p
	o.flying += p.size()
}

func (o *outbox) repeat(d *datagram, rtt *roundTrip) {
	for _, p := range o.flight {
		if !p.acked && d.at.Sub(p.last) >= rtt.retransmitTimeout(p.tries) {
			d.add(&p.command)
			p.last = d.at
			p.tries++
		}
	}
}

// acknowledge returns when the command was first sent, or false if it was not in flight.
func (o *outbox) acknowledge(channel uint8, number uint16) (first time.Time, ok bool) {
	p := o.unacked[slot{channel, number}]
	if p == nil {
		return first, false
	}
	delete(o.unacked, slot{channel, number})
	p.acked = true
	o.flying -= p.size()
	done := 0
	for ; done < len(o.flight) && o.flight[done].acked; done++ {
		o.release(o.flight[done])
	}
	o.flight = slices.Delete(o.flight, 0, done)
	return p.first, true
}
