package transport

import "time"

const (
	// Probes back off to this interval, so that a path that comes back is soon in use again.
	maxProbeInterval = 500 * time.Millisecond
	maxBackoff       = 4
	// lossMemory is about how many packets Stats.Loss averages over.
	lossMemory = 128
)

// sentPacket is what is remembered of a packet until its fate is known.
type sentPacket struct {
	at       time.Duration
	firstRef uint64 // its segments, in history.refs
	refs     uint16
	size     uint16
	inFlight uint16 // its share of congestion.inFlight
	missed   bool   // an acknowledgement has reported it absent
	arrived  bool
	settled  bool
}

// history holds the packets that were sent, by number, from the oldest whose fate is unknown.
type history struct {
	packets ring[sentPacket]
	acked   uint64        // the largest number acknowledged
	ackedAt time.Duration // when that packet was sent
	loss    float64

	refs     ring[segmentRef]
	probedAt time.Duration
	backoff  uint8
}

func (h *history) unacked() uint64 { return h.packets.tail - 1 - h.acked }

// takeAck settles the packets that an acknowledgement speaks for. It reports false if the peer claims one never sent.
func (c *Conn) takeAck(a *ack, now time.Duration) bool {
	h := &c.history
	largest := h.acked + uint64(a.largest-uint16(h.acked))
	if largest >= h.packets.tail {
		return false
	}
	if largest > h.acked {
		h.acked, h.ackedAt, h.backoff = largest, h.packets.at(largest).at, 0
		if a.delay != longDelay {
			c.rtt.add(max(now-h.ackedAt-a.delay.duration(), 0), now)
		}
	}
	// Whatever was sent well before this moment would have reached the peer before it wrote the acknowledgement.
	horizon := h.ackedAt + a.delay.duration()
	for n := h.packets.head; n <= largest; n++ {
		if p := h.packets.at(n); !p.settled {
			arrived, covered := a.reports(largest - n)
			p.missed = p.missed || covered && !arrived
			c.settlePacket(p, arrived, horizon-p.at)
		}
	}
	for h.packets.len() > 0 && h.packets.front().settled {
		c.receipts.settle(h.packets.head, h.packets.front().arrived)
		for range h.packets.pop().refs {
			h.refs.pop()
		}
	}
	if c.congestion.heavyLoss() {
		c.budget.lossy = true
	}
	c.congestion.review(largest, h.packets.tail, &c.rtt)
	c.budget.review(now, &c.rtt)
	// The next packet may just be lost, so the one after it is the witness.
	c.budget.backedUp = largest+2 < h.packets.tail && c.budget.delivery > 0 &&
		now-h.packets.at(largest+2).at > c.rtt.floor()+4*c.rtt.jitter+targetQueue
	return true
}

// settlePacket settles a packet that has arrived, or that has been overtaken for too long.
func (c *Conn) settlePacket(p *sentPacket, arrived bool, overtaken time.Duration) {
	h := &c.history
	switch {
	case arrived:
		for i := range uint64(p.refs) {
			c.sender.acknowledge(*h.refs.at(p.firstRef + i))
		}
		c.congestion.arrived()
		c.budget.arrived(int(p.size))
		h.loss -= float64(h.loss / lossMemory) // the conversion forbids fusing, so every target gets the same figure
		if h.loss < 1e-6 {
			h.loss = 0 // before it decays into denormals, which are slow
		}
	case p.missed && overtaken > c.rtt.reordering():
		c.congestion.dropped()
		h.loss += float64((1 - h.loss) / lossMemory)
	case overtaken > c.rtt.probeTimeout():
		// The acknowledgements that covered it were lost, so it says nothing of the path out.
	default:
		return
	}
	c.release(p)
	p.arrived, p.settled = arrived, true
}

// release takes a packet out of flight, and queues those of its segments that are still unacknowledged.
func (c *Conn) release(p *sentPacket) {
	if p.inFlight == 0 {
		return
	}
	c.congestion.inFlight -= int(p.inFlight)
	p.inFlight = 0
	for i := range uint64(p.refs) {
		c.sender.resend(*c.history.refs.at(p.firstRef + i))
	}
}

// probe gives up on the oldest reliable packet if its acknowledgement is overdue, and reports whether it did.
// The answer to the packet that replaces it settles all the others.
func (c *Conn) probe(now time.Duration) bool {
	h := &c.history
	if c.congestion.inFlight == 0 {
		return false
	}
	timeout := c.rtt.probeTimeout()
	wait := max(timeout, min(timeout<<h.backoff, maxProbeInterval))
	for n := h.packets.head; now-h.probedAt >= wait && now-h.packets.at(n).at >= wait; n++ {
		if p := h.packets.at(n); p.inFlight > 0 {
			c.release(p)
			h.probedAt, h.backoff = now, min(h.backoff+1, maxBackoff)
			return true
		}
	}
	return false
}
