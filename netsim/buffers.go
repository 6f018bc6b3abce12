package netsim

const (
	maxPacket  = 1500 // what Ethernet carries
	maxPackets = 1 << 16
)

// buffers recycles the bytes of packets in flight. Pipes that share it share its limit.
type buffers struct {
	free [][]byte
	lent int
}

func (b *buffers) copyOf(data []byte) ([]byte, bool) {
	if len(data) > maxPacket || b.lent == maxPackets {
		return nil, false
	}
	b.lent++
	if len(b.free) == 0 {
		return append(make([]byte, 0, maxPacket), data...), true
	}
	last := b.free[len(b.free)-1]
	b.free = b.free[:len(b.free)-1]
	return append(last, data...), true
}

func (b *buffers) release(data []byte) {
	b.lent--
	b.free = append(b.free, data[:0])
}
