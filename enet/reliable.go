package enet

import "fmt"

var errFragments = fmt.Errorf("%w: its fragments do not fit together", ErrProtocol)

// An assembly is a reliable message in the making. Its fragments are taken in order, so it grows only by what arrives.
type assembly struct {
	data               []byte
	next, count, total uint32
}

func (p *Peer) takeReliable(c *command) (taken bool, err error) {
	ch := &p.channels[c.channel]
	switch ahead := int16(c.number - ch.delivered.number); {
	case ahead <= 0:
		return true, nil
	case ahead > 1:
		return p.keepEarly(c), nil
	}
	for {
		if err := p.advance(ch, c); err != nil {
			return false, err
		}
		next := slot{c.channel, c.number + 1}
		c = p.in.early[next]
		if c == nil {
			return true, nil
		}
		delete(p.in.early, next)
		p.refund(len(c.data))
	}
}

func (p *Peer) keepEarly(c *command) bool {
	at := slot{c.channel, c.number}
	if p.in.early[at] != nil {
		return true
	}
	if !p.reserve(len(c.data)) {
		return false
	}
	if p.in.early == nil {
		p.in.early = map[slot]*command{}
	}
	p.in.early[at] = c.clone()
	return true
}

// advance takes the command whose turn it is.
func (p *Peer) advance(ch *channel, c *command) error {
	ch.delivered = place{number: c.number}
	switch {
	case c.verb == verbFragment:
		if err := p.assemble(&ch.assembly, c); err != nil {
			return err
		}
	case ch.assembly.next > 0:
		return errFragments
	default:
		p.deliver(c.channel, Reliable, c.data)
	}
	p.releaseWaiting(c.channel)
	return nil
}

func (p *Peer) assemble(a *assembly, c *command) error {
	if a.next == 0 {
		a.count, a.total = c.count, c.total
	}
	if c.index != a.next || c.count != a.count || c.total != a.total || int(c.offset) != len(a.data) {
		return errFragments
	}
	p.in.assembly += len(c.data)
	if p.in.assembly > p.host.config.Buffer {
		return fmt.Errorf("%w: the peer's unfinished messages pass Config.Buffer, %d bytes",
			ErrTooLarge, p.host.config.Buffer)
	}
	a.data = append(a.data, c.data...)
	a.next++
	if a.next < a.count {
		return nil
	}
	if len(a.data) != int(a.total) {
		return errFragments
	}
	p.deliver(c.channel, Reliable, a.data)
	p.in.assembly -= len(a.data)
	*a = assembly{}
	return nil
}
