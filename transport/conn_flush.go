package transport

import (
	"fmt"
	"time"
)

const (
	// keepalive is the longest silence before the peer is asked for a sign of life.
	keepalive = 500 * time.Millisecond
	// With maxUnacked packets unanswered, only one is sent in each stalledInterval. Even over maxTimeout, that keeps
	// the two ends within half the range of a 16-bit packet number.
	maxUnacked      = 1 << 14
	stalledInterval = 500 * time.Millisecond
)

// departure is one flush of one connection.
type departure struct {
	at   time.Time
	now  time.Duration
	send func(Packet)
}

// flush runs the timers, and sends all that is due.
func (c *Conn) flush(at time.Time, send func(Packet)) {
	out := departure{at, at.Sub(c.epoch), send}
	if c.state == stateOpen && out.now-c.heardAt >= c.host.timeout {
		c.end(fmt.Errorf("%w: nothing heard from the peer for %v", ErrTimeout, c.host.timeout))
		c.discard()
	}
	if c.state < stateLeaving {
		c.sendData(&out)
	}
	if c.state != stateOpen {
		c.part(&out)
	}
	c.outbox.clear()
}

// sendData sends unreliable messages first, so that bulk data never delays them, and then reliable segments.
func (c *Conn) sendData(out *departure) {
	if c.history.packets.tail-c.history.acked > maxUnacked && out.now-c.sentAt < stalledInterval {
		return
	}
	if c.sender.unfinished > 0 {
		c.congestion.pace(out.now, c.rtt.smooth)
	}
	probe := c.probe(out.now)
	ping := probe || c.pingDue(out.now)
	if !ping && !c.hasData() && !c.arrivals.ackDue(out.now) {
		return
	}
	a := c.arrivals.report(out.now, c.host.olderAcks[:])
	for olderOwed := len(a.older) > 0; ; ping, probe = false, false {
		d := c.begin(&a)
		if len(a.older) > 0 && (c.outbox.empty() || d.fits(2+len(a.older)+c.outbox.nextSize())) {
			d.buf = append(append(d.buf, frameOlderAcks, byte(len(a.older))), a.older...)
			olderOwed = false
		}
		if ping {
			d.buf = append(d.buf, framePing)
			c.pingedAt = out.now
		}
		c.outbox.fill(&d)
		c.emit(&d, c.addSegments(&d, probe), out)
		if !olderOwed && !c.hasData() || c.history.packets.tail-c.history.acked > maxUnacked {
			return
		}
	}
}

// pingDue reports whether to ask for an answer. A server's first packet is its acceptance, so it is repeated at the
// handshake's pace until the client answers.
func (c *Conn) pingDue(now time.Duration) bool {
	if c.traffic.PacketsReceived == 0 {
		return now-c.pingedAt >= retryInterval(now)
	}
	return now-max(c.heardAt, c.pingedAt) >= min(keepalive, c.host.timeout/8)
}

func (c *Conn) hasData() bool {
	if !c.outbox.empty() {
		return true
	}
	_, waiting := c.sender.next()
	if waiting && !c.congestion.open() {
		c.congestion.blocked()
		return false
	}
	return waiting
}

// addSegments fills the rest of a packet with reliable data. A probe ignores the congestion window.
func (c *Conn) addSegments(d *draft, probe bool) sentPacket {
	p := sentPacket{firstRef: c.history.refs.tail}
	if !probe && !c.congestion.open() {
		return p
	}
	start := len(d.buf)
	for ref, ok := c.sender.next(); ok && c.sender.write(d, ref); ref, ok = c.sender.next() {
		c.history.refs.push(ref)
		p.refs++
	}
	p.inFlight = uint16(len(d.buf) - start)
	c.congestion.sent(int(p.inFlight))
	return p
}

func (c *Conn) begin(a *ack) draft {
	return draft{buf: a.append(appendHeader(c.host.out[:0], c.id, c.history.packets.tail))}
}

func (c *Conn) emit(d *draft, p sentPacket, out *departure) {
	data := c.sealing.seal(d.finish(), c.history.packets.tail)
	p.at, p.size = out.now, uint16(len(data))
	c.history.packets.push(p)
	c.sentAt = out.now
	c.traffic.PacketsSent++
	c.traffic.BytesSent += uint64(len(data))
	out.send(Packet{Addr: c.addr, Data: data, At: out.at})
}
