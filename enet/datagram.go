package enet

import (
	"time"

	"github.com/riposte-net/riposte/transport"
)

// maxCommands is the most that the protocol allows in a datagram.
const maxCommands = 32

// A datagram gathers commands for one address, and sends itself whenever it is full.
type datagram struct {
	send func(transport.Packet)
	at   time.Time

	to       transport.Addr
	mtu      int
	bytes    []byte
	commands int
}

func (d *datagram) begin(to transport.Addr, head header, mtu int) {
	d.to, d.mtu, d.bytes = to, mtu, head.append(d.bytes[:0])
}

func (d *datagram) add(c *command) {
	if d.commands == maxCommands || len(d.bytes)+c.size() > d.mtu {
		d.finish()
	}
	d.bytes = c.append(d.bytes)
	d.commands++
}

func (d *datagram) finish() {
	if d.commands == 0 {
		return
	}
	head := [headerSize]byte(d.bytes) // send may overwrite what it is lent
	d.send(transport.Packet{Addr: d.to, Data: d.bytes, At: d.at})
	d.bytes, d.commands = append(d.bytes[:0], head[:]...), 0
}
