package transport

import "unsafe"

const cacheLine = 64

// preload reads the memory that a packet and its answer are about to use. A server comes to each connection once a
// tick and finds it out of the cache; here the misses overlap, where the work itself would wait for them one by one.
func (c *Conn) preload() {
	var sum byte
	self := (*[unsafe.Offsetof(Conn{}.assembler)]byte)(unsafe.Pointer(c))
	for i := 0; i < len(self); i += cacheLine {
		sum += self[i]
	}
	if sent := &c.history.packets; sent.items != nil {
		sum += byte(sent.front().size + sent.at(sent.tail).size)
	}
	if messages := c.inbox.messages.items; messages != nil {
		sum += byte(messages[0].size)
	}
	for _, buf := range [...][]byte{c.inbox.bytes.buf, c.outbox.records} {
		buf = buf[:min(cap(buf), 4*cacheLine)]
		for i := 0; i < len(buf); i += cacheLine {
			sum += buf[i]
		}
	}
	c.endpoint.preloaded = sum
}
