package replay

import (
	"math"
	"math/bits"
)

// A coder is a binary arithmetic coder. A file is read in order and loses nothing, so unlike a packet it can afford a
// code that learns as it goes.
//
// One set of methods serves both ways. Each takes a value and returns it: a writer writes the one that it is given,
// and a reader ignores that and returns the one that it read.
type coder struct {
	reading   bool
	data      []byte // written, or still to read
	low, high uint32
	window    uint32 // the reader's next four bytes
	shifted   int
	overrun   bool
}

func (c *coder) start(data []byte) {
	*c = coder{reading: c.reading, data: data, high: math.MaxUint32}
	for i := 0; i < 4 && c.reading; i++ {
		c.pull()
	}
}

// finish returns what was written.
func (c *coder) finish() []byte {
	c.data = append(c.data, byte(c.low>>24), byte(c.low>>16), byte(c.low>>8), byte(c.low))
	return c.data
}

func (c *coder) pull() {
	c.window <<= 8
	if len(c.data) == 0 {
		c.overrun = true
		return
	}
	c.window, c.data = c.window|uint32(c.data[0]), c.data[1:]
}

// spent returns the bits that have been coded since start, with their fractions.
func (c *coder) spent() float64 { return float64(8*c.shifted+32) - math.Log2(float64(c.high-c.low)+1) }

// certain is the scale of chances.
const certain = 1 << 16

// split codes a bit that has a known chance of being set.
func (c *coder) split(chance uint32, set bool) bool {
	middle := c.low + uint32(uint64(c.high-c.low)*uint64(chance)/certain)
	if c.reading {
		set = c.window <= middle
	}
	if set {
		c.high = middle
	} else {
		c.low = middle + 1
	}
	for ; c.low>>24 == c.high>>24; c.shifted++ {
		if c.reading {
			c.pull()
		} else {
			c.data = append(c.data, byte(c.low>>24))
		}
		c.low, c.high = c.low<<8, c.high<<8|0xff
	}
	return set
}

// odds is what has been learnt of one bit. It starts even.
type odds struct {
	lean int16 // the chance that it is set, less a half
	seen uint8
}

const (
	memory = 30 // about how many bits the odds are an average of
	// No bit is ever free, which bounds the work that a byte of a file can ask for.
	maxLean = certain/2 - certain/256
)

func (c *coder) bit(o *odds, set bool) bool {
	set = c.split(uint32(certain/2+int32(o.lean)), set)
	toward := int32(-maxLean)
	if set {
		toward = maxLean
	}
	o.lean += int16((toward - int32(o.lean)) / (int32(o.seen) + 2))
	o.seen = min(o.seen+1, memory)
	return set
}

// A habit is what has been learnt of one number.
type habit struct {
	last             int64
	repeat, negative odds
	width            [128]odds // a binary tree
}

// number codes whether a number is the last one again, and if not its width, its sign, and its bits below the highest.
func (c *coder) number(h *habit, v int64) int64 {
	if c.bit(&h.repeat, v == h.last) {
		return h.last
	}
	size, node := uint64(max(v, -v)), 1
	for width, i := bits.Len64(size), 6; i >= 0; i-- {
		node = node<<1 | asBit(c.bit(&h.width[node], width>>i&1 != 0))
	}
	h.last = 0
	if node == len(h.width) {
		return 0
	}
	negative := c.bit(&h.negative, v < 0)
	h.last = 1
	for i := min(node-len(h.width), 64) - 2; i >= 0; i-- {
		h.last = h.last<<1 | int64(asBit(c.split(certain/2, size>>i&1 != 0)))
	}
	if negative {
		h.last = -h.last
	}
	return h.last
}

func asBit(set bool) int {
	if set {
		return 1
	}
	return 0
}
