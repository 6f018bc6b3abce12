package entropy

import "math/bits"

// dictionary numbers a few common values from 1, and finds them without a map.
type dictionary struct {
	values []int64
	slots  []uint16 // open addressing, at most a quarter full
	shift  uint8
}

func newDictionary(values []int64) dictionary {
	width := bits.Len(uint(4 * len(values)))
	d := dictionary{values: values, slots: make([]uint16, 1<<width), shift: uint8(64 - width)}
	for i, v := range values {
		*d.slot(v) = uint16(i + 1)
	}
	return d
}

func (d *dictionary) slot(v int64) *uint16 {
	i := int(uint64(v) * 0x9e3779b97f4a7c15 >> d.shift)
	for d.slots[i] != 0 && d.values[d.slots[i]-1] != v {
		i = (i + 1) & (len(d.slots) - 1)
	}
	return &d.slots[i]
}

// find returns a value's number, or 0.
func (d *dictionary) find(v int64) int { return int(*d.slot(v)) }
