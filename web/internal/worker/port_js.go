package worker

import (
	"encoding/binary"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/internal/net/inbox"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxQueued = 4096 // packets that wait for Receive
	header    = 8 + 2
)

// A port is a transport.Link over a MessagePort. Each Flush posts one message.
type port struct {
	js.Value
	arrived      *inbox.Inbox
	read, unsent []byte
	off          func()
}

// openPort starts to listen. It hands order every message that is not packets.
func openPort(value js.Value, order func(js.Value)) *port {
	p := &port{Value: value, arrived: inbox.New(maxQueued)}
	p.off = script.On(value, "message", func(event js.Value) {
		if data := event.Get("data"); data.InstanceOf(uint8Array) {
			p.unpack(data)
		} else {
			order(data)
		}
	})
	p.Call("start")
	return p
}

func (p *port) unpack(array js.Value) {
	p.read = fromArray(p.read, array)
	for rest, now := p.read, time.Now(); len(rest) > 0; {
		via, end := binary.LittleEndian.Uint64(rest), header+int(binary.LittleEndian.Uint16(rest[8:]))
		p.arrived.Put(transport.Packet{Addr: transport.Addr{Via: via}, Data: rest[header:end], At: now})
		rest = rest[end:]
	}
}

func (p *port) post(name string, value any) { p.Call("postMessage", map[string]any{name: value}) }

func (p *port) Receive(deliver func(transport.Packet)) error {
	p.arrived.Drain(deliver)
	return nil
}

func (p *port) Send(packet transport.Packet) {
	p.unsent = binary.LittleEndian.AppendUint64(p.unsent, packet.Addr.Via)
	p.unsent = binary.LittleEndian.AppendUint16(p.unsent, uint16(len(packet.Data)))
	p.unsent = append(p.unsent, packet.Data...)
}

func (p *port) Flush() error {
	if len(p.unsent) > 0 {
		p.Call("postMessage", toArray(p.unsent))
		p.unsent = p.unsent[:0]
	}
	return nil
}

// Close leaves the port open for the last word, which is not a packet.
func (p *port) Close() error { return p.Flush() }

func (p *port) hangUp() {
	p.off()
	p.Call("close")
}
