package netsim

import "math/bits"

const (
	smallBuffer = 1536    // holds what Ethernet carries
	sizeClasses = 7       // each twice the last, up to one that holds maxPacket
	maxPackets  = 1 << 16 // in small buffers; a larger one counts as several
)

// buffers recycles the bytes of packets in flight. Pipes that share it share its limit.
type buffers struct {
	free [sizeClasses][][]byte
	lent int
}

func sizeClass(data []byte) int { return bits.Len(uint(max(len(data)-1, 0) / smallBuffer)) }

func (b *buffers) copyOf(data []byte) ([]byte, bool) {
	class := sizeClass(data)
	if b.lent+1<<class > maxPackets {
		return nil, false
	}
	b.lent += 1 << class
	free := b.free[class]
	if len(free) == 0 {
		return append(make([]byte, 0, smallBuffer<<class), data...), true
	}
	b.free[class] = free[:len(free)-1]
	return append(free[len(free)-1], data...), true
}

func (b *buffers) release(data []byte) {
	class := sizeClass(data)
	b.lent -= 1 << class
	b.free[class] = append(b.free[class], data[:0])
}
