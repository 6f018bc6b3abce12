package entropy

import (
	"math/bits"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

// blockSize is how many columns share a mask.
const blockSize = 64

// A maskCode writes which of a block's columns changed as one symbol: a common mask's number, or the escape followed by
// a varint count of the columns and a varint gap before each. The mask between the row's last two versions picks the
// Huffman code, since a row tends to go on doing what it did.
type maskCode struct {
	common  dictionary
	tableOf []uint8 // by the last mask's number, and then for a row that has no last mask
	tables  []huffman
}

const (
	maxMasks      = 255
	maxMaskTables = 32
)

func maskOf(a, b []int64, first int) (mask uint64) {
	a = a[first:min(first+blockSize, len(a))]
	for i, v := range b[first:][:len(a)] {
		// The sign bit of d|-d is set unless d is zero. A branch here would mispredict.
		d := uint64(a[i] ^ v)
		mask |= (d | -d) >> 63 << (i % blockSize)
	}
	return mask
}

func (m *maskCode) context(v *view, first int) int {
	if v.Prior == nil {
		return len(m.common.values) + 1
	}
	return m.common.find(int64(maskOf(v.base, v.Prior, first)))
}

func (m *maskCode) table(v *view, first int) *huffman {
	if len(m.tables) == 1 {
		return &m.tables[0]
	}
	return &m.tables[m.tableOf[m.context(v, first)]]
}

// write falls back from a context's own table to the first, and from that to spelling the mask out.
func (m *maskCode) write(w *bitpack.Writer, v *view, first int, mask uint64) {
	table, symbol := m.table(v, first), m.common.find(int64(mask))
	if general := &m.tables[0]; table != general && (symbol == escape || !table.has(symbol)) {
		table.write(w, escape)
		table = general
	}
	if symbol != escape && table.has(symbol) {
		table.write(w, symbol)
		return
	}
	table.write(w, escape)
	writeMask(w, mask)
}

func (m *maskCode) read(r *bitpack.Reader, v *view, first int) uint64 {
	table := m.table(v, first)
	symbol := table.read(r)
	if general := &m.tables[0]; symbol == escape && table != general {
		symbol = general.read(r)
	}
	if symbol == escape {
		return readMask(r, min(blockSize, len(v.row)-first))
	}
	return uint64(m.common.values[symbol-1])
}

func writeMask(w *bitpack.Writer, mask uint64) {
	w.Uvarint(uint64(bits.OnesCount64(mask)), 2)
	for mask != 0 {
		gap := bits.TrailingZeros64(mask)
		w.Uvarint(uint64(gap), 0)
		mask = mask >> gap >> 1
	}
}

func readMask(r *bitpack.Reader, columns int) (mask uint64) {
	next := 0
	for range r.Count(2, columns) {
		next += r.Count(0, columns-1-next)
		if r.Err() != nil {
			return 0
		}
		mask |= 1 << next
		next++
	}
	return mask
}
