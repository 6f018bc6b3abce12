package play

import (
	"errors"
	"fmt"

	"github.com/riposte-net/riposte/transport"
)

const (
	linkShift = 56
	maxLinks  = 1 << (64 - linkShift)
)

// A switchboard joins several links into one. It keeps each link's number in the top byte of Addr.Via, so peers on
// different links never share an address, and a reply finds its link without a table.
type switchboard struct {
	links   []transport.Link
	mark    []func(transport.Packet) // one for each link
	deliver func(transport.Packet)   // during Receive
}

// newSwitchboard returns a switchboard that can at least be closed, even with an error.
func newSwitchboard(links []transport.Link) (*switchboard, error) {
	s := &switchboard{links: links}
	for i := range links {
		s.mark = append(s.mark, func(p transport.Packet) {
			if p.Addr.Via>>linkShift == 0 {
				p.Addr.Via |= uint64(i) << linkShift
				s.deliver(p)
			}
		})
	}
	if len(links) > maxLinks {
		return s, fmt.Errorf("a host takes up to %d links, not %d", maxLinks, len(links))
	}
	return s, nil
}

func (s *switchboard) Receive(deliver func(transport.Packet)) (err error) {
	s.deliver = deliver
	for i, link := range s.links {
		err = errors.Join(err, link.Receive(s.mark[i]))
	}
	return err
}

func (s *switchboard) Send(p transport.Packet) {
	link := s.links[p.Addr.Via>>linkShift]
	p.Addr.Via &= 1<<linkShift - 1
	link.Send(p)
}

func (s *switchboard) Flush() (err error) {
	for _, link := range s.links {
		err = errors.Join(err, link.Flush())
	}
	return err
}

func (s *switchboard) Close() (err error) {
	for _, link := range s.links {
		err = errors.Join(err, link.Close())
	}
	return err
}
