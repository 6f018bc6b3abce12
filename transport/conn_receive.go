package transport

import (
	"errors"
	"time"
)

var (
	errFrame = errors.New("a malformed frame")
	errAck   = errors.New("an acknowledgement of a packet that was never sent")
)

// receive takes a packet that dataID has passed, and reports whether it was authentic and new.
func (c *Conn) receive(p Packet) bool {
	number, fresh := c.arrivals.expand(be.Uint16(p.Data[headerSize-2:]))
	if !fresh || c.state >= stateLeaving {
		return false
	}
	body, authentic := c.opening.open(c.host.in[:], p.Data, number)
	if !authentic {
		return false
	}
	now := p.At.Sub(c.epoch)
	c.heardAt = max(c.heardAt, now)
	c.traffic.PacketsReceived++
	c.traffic.BytesReceived += uint64(len(p.Data))
	if err := c.takeBody(body, number, now, p.At); err != nil {
		c.abort(err)
	}
	return true
}

func (c *Conn) takeBody(body []byte, number uint64, now time.Duration, at time.Time) error {
	a, frames := parseAck(body)
	// Only acknowledgements that move forward can be expanded from 16 bits without doubt.
	if number > c.arrivals.largest && !c.takeAck(&a, now) {
		return errAck
	}
	if c.state != stateClosing && c.inbox.backedUp() && hasSegment(frames) {
		c.arrivals.owe(now + lazyAckDelay) // the peer should still hear that this end is alive
		return nil
	}
	c.arrivals.add(number, now)
	for len(frames) > 0 {
		f, rest, ok := parseFrame(frames)
		if !ok {
			return errFrame
		}
		if err := c.takeFrame(f, number, now, at); err != nil {
			return err
		}
		frames = rest
	}
	if c.state == stateDraining && c.assembler.total >= c.parting.theirs.segments {
		c.acceptFarewell()
	}
	return nil
}

func (c *Conn) takeFrame(f frame, number uint64, now time.Duration, at time.Time) error {
	switch {
	case f.kind == frameClose:
		return c.takeFarewell(f.data, now)
	case f.kind == framePing:
		c.arrivals.owe(0)
	case c.state == stateClosing:
		// Nobody is reading any more.
	case f.channel.mode() == modeUnreliable:
		c.arrivals.owe(now + lazyAckDelay)
		c.inbox.add(f.channel, f.data, at)
	case f.channel.mode() == modeReliable:
		c.arrivals.oweNow(number)
		return c.assembler.add(f, at, &c.inbox)
	default:
		return errFrame
	}
	return nil
}
