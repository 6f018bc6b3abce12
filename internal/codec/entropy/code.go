package entropy

import (
	"math/bits"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Code is a way to write one form's rows, fitted to a match. It never changes, so a packet depends only on it, on
// acknowledged state and on itself; a code that adapted from packet to packet would diverge at the first loss. It can
// write any row. The zero Code is the plain one.
type Code struct {
	// A nil one stands for the plain code.
	update, create *rowCode
}

// A rowCode writes, for each block of columns, which of them changed and then each of those.
type rowCode struct {
	masks  []maskCode
	fields []fieldCode
}

func (c *Code) of(x *Context) *rowCode {
	if x.Base == nil {
		return c.create
	}
	return c.update
}

// Write codes a row. If tally is not nil, each column's bits are added to it.
func (c *Code) Write(w *bitpack.Writer, f *schema.Form, row []int64, x *Context, tally []int64) {
	code := c.of(x)
	if code == nil {
		writePlain(w, f, row, x, tally)
		return
	}
	v, residual := newView(x, f, row), uint64(0)
	for block := range code.masks {
		first := block * blockSize
		mask := maskOf(row, v.base, first)
		for code.masks[block].write(w, &v, first, mask); mask != 0; mask &= mask - 1 {
			i := first + bits.TrailingZeros64(mask)
			switch field := &code.fields[i]; {
			case field.isFlag():
			case tally == nil:
				residual = field.write(w, &v, i, residual)
			default:
				before := w.Len()
				residual = field.write(w, &v, i, residual)
				tally[i] += int64(w.Len() - before)
			}
		}
	}
}

// Read decodes a row. If the reader has no error afterwards, every value is in range.
func (c *Code) Read(r *bitpack.Reader, f *schema.Form, row []int64, x *Context) {
	code := c.of(x)
	if code == nil {
		ReadPlain(r, f, row, x)
		return
	}
	v, residual := newView(x, f, row), uint64(0)
	copy(row, v.base)
	for block := range code.masks {
		first := block * blockSize
		for mask := code.masks[block].read(r, &v, first); mask != 0; mask &= mask - 1 {
			i := first + bits.TrailingZeros64(mask)
			if field := &code.fields[i]; field.isFlag() {
				row[i] = field.min + field.max - row[i]
			} else {
				residual = code.fields[i].read(r, &v, i, residual)
			}
		}
	}
}

// bound returns the most bits that a row of the form can take in any fitted code.
func bound(f *schema.Form) int {
	const perMask, perColumn = 2*maxCodeBits + 14, 2
	bits := (len(f.Columns)/blockSize+1)*perMask + len(f.Columns)*perColumn
	for i := range f.Columns {
		if c := &f.Columns[i]; c.Width() > 1 {
			bits += maxCodeBits + classBits + c.Width()
		}
	}
	return bits
}
