package protocol

import (
	"math"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// MaxDifferences is how many fields a correction names.
const MaxDifferences = 12

// Correction is how a snapshot differed from a client's prediction. Only the client knows that, so an authority that
// traces corrections has to ask. It is written as:
//
//	varint   the snapshot's tick
//	varint   how long before it the last one was
//	count    of differences, and for each:
//	  the table's number; the column's, or -1 for a whole row; the difference, as a float32
type Correction struct {
	Since, Tick int64
	Differences []store.Difference
}

// Write returns the message.
func (c *Correction) Write(w *bitpack.Writer, tables []*store.Table) []byte {
	w.Reset()
	w.Uvarint(uint64(c.Tick), 16)
	w.Uvarint(uint64(c.Tick-c.Since), 2)
	w.Uvarint(uint64(len(c.Differences)), 1)
	for _, d := range c.Differences {
		w.Int(int64(d.Table), 0, int64(len(tables)-1))
		w.Int(int64(d.Column), store.WholeRow, int64(len(tables[d.Table].Columns)-1))
		w.Bits(uint64(math.Float32bits(d.By)), 32)
	}
	return w.Bytes()
}

// Read reads a correction that is not after a tick.
func (c *Correction) Read(r *bitpack.Reader, tables []*store.Table, now int64) {
	tick, span := r.Uvarint(16), r.Uvarint(2)
	if tick > uint64(now) || span > tick {
		r.Fail(bitpack.ErrRange)
	}
	c.Since, c.Tick, c.Differences = int64(tick-span), int64(tick), c.Differences[:0]
	for range r.Count(1, MaxDifferences) {
		table := int(r.Int(0, int64(len(tables)-1)))
		column := int(r.Int(store.WholeRow, int64(len(tables[table].Columns)-1)))
		by := math.Float32frombits(uint32(r.Bits(32)))
		c.Differences = append(c.Differences, store.Difference{Table: table, Column: column, By: by})
	}
}
