package enet

import (
	"cmp"
	"slices"
)

const (
	// maxWaiting bounds the unreliable messages that wait for a reliable one. Any more are dropped.
	maxWaiting = 256
	// maxPartials bounds the unreliable messages that have fragments missing. A new one displaces the oldest.
	maxPartials = 4
)

// isStale reports whether the channel has passed an unreliable message's place.
func (ch *channel) isStale(c *command) bool {
	ahead := int16(c.number - ch.delivered.number)
	return ahead < 0 || ahead == 0 && c.order <= ch.delivered.order
}

func (p *Peer) takeUnreliable(c *command) {
	switch ch := &p.channels[c.channel]; {
	case ch.isStale(c):
	case c.number == ch.delivered.number:
		ch.delivered.order = c.order
		p.deliver(c.channel, Unreliable, c.data)
	case len(p.in.waiting) < maxWaiting && p.reserve(len(c.data)):
		i, _ := slices.BinarySearchFunc(p.in.waiting, c.order, func(w *command, order uint16) int {
			return cmp.Compare(w.order, order)
		})
		p.in.waiting = slices.Insert(p.in.waiting, i, c.clone())
	}
}

// releaseWaiting delivers the messages that followed the reliable command that a channel has just reached.
func (p *Peer) releaseWaiting(channel uint8) {
	reached := p.channels[channel].delivered.number
	p.in.waiting = slices.DeleteFunc(p.in.waiting, func(c *command) bool {
		if c.channel != channel || c.number != reached {
			return false
		}
		p.refund(len(c.data))
		p.takeUnreliable(c)
		return true
	})
}

// A partialMessage is an unreliable message whose fragments come in any order, or never.
type partialMessage struct {
	whole        command
	placed       []uint64 // a bit for each fragment
	pieces, size int
}

func (p *Peer) takeUnreliableFragment(c *command) error {
	p.dropPartials(func(z *partialMessage) bool { return p.channels[z.whole.channel].isStale(&z.whole) })
	if p.channels[c.channel].isStale(c) {
		return nil
	}
	z := p.partialFor(c)
	if z == nil {
		return nil
	}
	if c.count != z.whole.count || c.total != z.whole.total {
		return errFragments
	}
	word, bit := &z.placed[c.index/64], uint64(1)<<(c.index%64)
	if *word&bit != 0 {
		return nil
	}
	*word |= bit
	z.size += copy(z.whole.data[c.offset:], c.data)
	z.pieces++
	if z.pieces < int(c.count) {
		return nil
	}
	if z.size != int(c.total) {
		return errFragments
	}
	p.dropPartials(func(other *partialMessage) bool { return other == z })
	p.takeUnreliable(&z.whole)
	return nil
}

func datagramsIn(bytes int) int { return 1 + bytes/maxDatagram }

// partialFor returns nil if there is no room for the message.
func (p *Peer) partialFor(c *command) *partialMessage {
	for _, z := range p.in.partials {
		if z.whole.channel == c.channel && z.whole.number == c.number && z.whole.order == c.order {
			return z
		}
	}
	// A few bytes can claim a large message, so a peer may start no more in a second than it could have sent.
	if !p.reservations.AllowN(p.host.now, datagramsIn(int(c.total))) {
		return nil
	}
	for len(p.in.partials) == maxPartials || !p.reserve(int(c.total)) {
		if len(p.in.partials) == 0 {
			return nil
		}
		oldest := p.in.partials[0]
		p.dropPartials(func(z *partialMessage) bool { return z == oldest })
	}
	z := &partialMessage{whole: *c, placed: make([]uint64, c.count/64+1)}
	z.whole.data = make([]byte, c.total)
	p.in.partials = append(p.in.partials, z)
	return z
}

func (p *Peer) dropPartials(unwanted func(*partialMessage) bool) {
	p.in.partials = slices.DeleteFunc(p.in.partials, func(z *partialMessage) bool {
		if !unwanted(z) {
			return false
		}
		p.refund(len(z.whole.data))
		return true
	})
}

// A repeatFilter remembers which of the latest 1,024 unsequenced messages have arrived. Older ones count as repeats.
type repeatFilter struct {
	newest uint16
	seen   [1024]bool
}

func (f *repeatFilter) isNew(order uint16) bool {
	const span = len(f.seen)
	ahead := int(int16(order - f.newest))
	for i := range min(ahead, span) {
		f.seen[(int(f.newest)+1+i)%span] = false
	}
	if ahead > 0 {
		f.newest = order
	}
	if ahead <= -span || f.seen[int(order)%span] {
		return false
	}
	f.seen[int(order)%span] = true
	return true
}
