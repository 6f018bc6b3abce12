// Package mux joins several links into one.
package mux

import (
	"errors"

	"github.com/riposte-net/riposte/transport"
)

// A Link keeps the index of each of its links in the high bits of Addr.Via. So peers on different links never share an
// address, a reply finds its link without a table, and the addresses on the first link stay as they are.
type Link struct {
	links   []transport.Link
	viaBits int
	receive []func(transport.Packet) // one for each link, bound once so that Receive allocates nothing
	deliver func(transport.Packet)   // set during Receive
}

// New joins links that use only the low viaBits of Addr.Via. It drops a packet whose address has a higher bit set.
func New(viaBits int, links ...transport.Link) *Link {
	m := &Link{links: links, viaBits: viaBits}
	for i := range links {
		m.receive = append(m.receive, func(p transport.Packet) {
			if p.Addr.Via>>viaBits == 0 {
				p.Addr.Via |= uint64(i) << viaBits
				m.deliver(p)
			}
		})
	}
	return m
}

// Receive drains every link, even if one has failed.
func (m *Link) Receive(deliver func(transport.Packet)) (err error) {
	m.deliver = deliver
	for i, link := range m.links {
		err = errors.Join(err, link.Receive(m.receive[i]))
	}
	return err
}

// Send takes a packet for an address that Receive has delivered.
func (m *Link) Send(p transport.Packet) {
	link := m.links[p.Addr.Via>>m.viaBits]
	p.Addr.Via &= 1<<m.viaBits - 1
	link.Send(p)
}

// Flush flushes every link.
func (m *Link) Flush() error { return m.each(transport.Link.Flush) }

// Close closes every link.
func (m *Link) Close() error { return m.each(transport.Link.Close) }

func (m *Link) each(call func(transport.Link) error) (err error) {
	for _, link := range m.links {
		err = errors.Join(err, call(link))
	}
	return err
}
