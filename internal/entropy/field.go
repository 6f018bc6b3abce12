package entropy

import (
	"math/bits"

	"github.com/riposte-net/riposte/bitpack"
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
}

const (
	tinyBits  = 3
	classes   = 1<<tinyBits + 64 - tinyBits
	classBits = 7

	maxCommon = 64
	maxTables = 4
)

func classOf(residual uint64) int {
	if residual < 1<<tinyBits {
		return int(residual)
	}
	return 1<<tinyBits - tinyBits - 1 + bits.Len64(residual)
}

// rawBits returns how many bits follow a class.
func rawBits(class int) int {
	if class < 1<<tinyBits {
		return 0
	}
	return class - (1<<tinyBits - tinyBits)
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

func (c clue) value(v *view, i int, lastResidual uint64) uint8 {
	switch {
	case c == clueResidual:
		return uint8(bits.Len64(lastResidual))
	case c == noClue || v.Prior == nil:
		return 0
	case c == clueAge:
		age := uint64(min(v.elapsed(), 1<<30))
		return uint8(bits.Len64(age * age))
	default:
		return uint8(1 + bits.Len64(zigzag(v.columns[i].Sub(v.base[i], v.Prior[i]))))
	}
}

func (f *fieldCode) table(v *view, i int, lastResidual uint64) *huffman {
	n := 0
	if len(f.cuts) > 0 {
		for value := f.clue.value(v, i, lastResidual); n < len(f.cuts) && value >= f.cuts[n]; {
			n++
		}
	}
	return &f.tables[n]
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

func (f *fieldCode) symbols() int { return 1 + classes + len(f.common.values) }

// write returns the residual, which is the next column's clue.
func (f *fieldCode) write(w *bitpack.Writer, v *view, i int, lastResidual uint64) uint64 {
	table, residual := f.table(v, i, lastResidual), f.residual(v, i)
	if symbol := f.symbol(v.row[i], residual); symbol > classes && table.has(symbol) {
		table.write(w, symbol)
		return residual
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
