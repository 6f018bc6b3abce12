package entropy

import (
	"math/bits"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// A fieldCode writes a column that has changed as one symbol, and then raw bits. The symbol is one of
//
//	the escape, followed by 7 bits that give the residual's class
//	the residual's class: its value if it is tiny, or else its bit length
//	a common value, whatever the guess was
//
// A clue, which both ends know beforehand, picks among a few Huffman codes for the symbol.
type fieldCode struct {
	predictor
	common dictionary
	clue   clue
	cuts   []uint8 // the clue's values at which the next table starts
	tables []huffman

	tableOf [clueValues]uint8 // the cuts, spelled out
}

// bind makes the code ready for column i.
func (f *fieldCode) bind(columns []schema.Column, i int) {
	f.predictor.bind(columns, i)
	for value := range f.tableOf {
		n := 0
		for n < len(f.cuts) && value >= int(f.cuts[n]) {
			n++
		}
		f.tableOf[value] = uint8(n)
	}
}

const (
	tinyBits  = 3
	classes   = 1<<tinyBits + 64 - tinyBits
	classBits = 7

	maxCommon = 64
	maxTables = 4
)

// classOf has no branch, since the size of a residual cannot be foreseen.
func classOf(residual uint64) int {
	return int(min(residual, 1<<tinyBits-1)) + bits.Len64(residual>>tinyBits)
}

// rawBits returns how many bits follow a class.
func rawBits(class int) int {
	n := class - (1<<tinyBits - tinyBits)
	if n < tinyBits {
		n = 0
	}
	return n
}

// A clue says something of how large a residual will be.
type clue uint8

const (
	noClue       clue = iota
	clueAge           // of the base
	clueMotion        // the column's change between the last two versions
	clueResidual      // of the row's last changed column
	clueCount

	clueValues = 66
)

func (c clue) value(v *view, i int, w wrap, lastResidual uint64) int {
	switch {
	case c == clueResidual:
		return bits.Len64(lastResidual)
	case c == noClue || v.Prior == nil:
		return 0
	case c == clueAge:
		return bits.Len64(uint64(v.age * v.age))
	default:
		return 1 + bits.Len64(zigzag(w.sub(v.base[i], v.Prior[i])))
	}
}

func (f *fieldCode) table(v *view, i int, lastResidual uint64) *huffman {
	if len(f.cuts) == 0 {
		return &f.tables[0]
	}
	return f.hinted(v, i, lastResidual)
}

func (f *fieldCode) hinted(v *view, i int, lastResidual uint64) *huffman {
	return &f.tables[f.tableOf[f.clue.value(v, i, f.wrap, lastResidual)]]
}

// symbol returns the preferred symbol for a value and its residual.
func (f *fieldCode) symbol(value int64, residual uint64) int {
	if residual != 0 && len(f.common.values) > 0 {
		if n := f.common.find(value); n != 0 {
			return classes + n
		}
	}
	return 1 + classOf(residual)
}

// isFlag reports whether the column has only two values, so that the mask says it all.
func (f *fieldCode) isFlag() bool { return f.max-f.min == 1 }

func (f *fieldCode) symbols() int { return 1 + classes + len(f.common.values) }

// write returns the residual, which is the next column's clue.
func (f *fieldCode) write(w *bitpack.Writer, v *view, i int, lastResidual uint64) uint64 {
	table, residual := f.table(v, i, lastResidual), zigzag(f.wrap.sub(v.row[i], f.guess(v, i)))
	if len(f.common.values) > 0 {
		if symbol := f.symbol(v.row[i], residual); symbol > classes && table.has(symbol) {
			table.write(w, symbol)
			return residual
		}
	}
	class := classOf(residual)
	word, raw := table.words[1+class], rawBits(class)
	switch {
	case word.length == 0:
		table.write(w, escape)
		w.Bits(uint64(class), classBits)
		w.Bits(residual, raw)
	case raw <= 64-maxCodeBits:
		w.Bits(residual<<(word.length&63)|uint64(word.bits), int(word.length)+raw)
	default:
		table.write(w, 1+class)
		w.Bits(residual, raw)
	}
	return residual
}

func (f *fieldCode) read(r *bitpack.Reader, v *view, i int, lastResidual uint64) uint64 {
	class := f.table(v, i, lastResidual).read(r) - 1
	if class >= classes {
		v.row[i] = f.common.values[class-classes]
		return f.residual(v, i)
	}
	if class < 0 {
		class = int(r.Int(0, classes-1))
	}
	residual := uint64(class)
	if n := rawBits(class); n > 0 {
		residual = 1<<n | r.Bits(n)
	}
	v.row[i] = checked(r, &v.columns[i], f.guess(v, i)+unzigzag(residual))
	return residual
}
