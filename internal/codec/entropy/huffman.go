package entropy

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

const (
	maxCodeBits = 15
	// escape is the symbol that every table has. It stands for whatever the table lacks.
	escape = 0
)

var errModel = errors.New("malformed model")

// huffman is a canonical prefix code. Its lengths define it.
type huffman struct {
	words  []codeword // by symbol
	counts [maxCodeBits + 1]uint16
	sorted []uint16 // the symbols, by length
}

type codeword struct {
	bits   uint16 // first bit lowest
	length uint8  // 0 if the symbol is absent
}

// fitHuffman returns the best code for some counts of symbols.
func fitHuffman(counts []int) huffman {
	type node struct{ weight, parent, symbol int }
	var nodes []node
	for symbol, n := range counts {
		if n > 0 || symbol == escape {
			nodes = append(nodes, node{weight: max(n, 1), symbol: symbol})
		}
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(a.weight, b.weight) })
	// Merged nodes are made in order of weight, so the lightest node heads either the leaves or those.
	leaves, leaf, merged := len(nodes), 0, len(nodes)
	lightest := func() int {
		if leaf < leaves && (merged == len(nodes) || nodes[leaf].weight <= nodes[merged].weight) {
			leaf++
			return leaf - 1
		}
		merged++
		return merged - 1
	}
	for range leaves - 1 {
		a, b := lightest(), lightest()
		nodes[a].parent, nodes[b].parent = len(nodes), len(nodes)
		nodes = append(nodes, node{weight: nodes[a].weight + nodes[b].weight})
	}

	lengths := make([]uint8, len(counts))
	for _, n := range nodes[:leaves] {
		depth := 1
		for at := n.parent; at != 0 && nodes[at].parent != 0; at = nodes[at].parent {
			depth++
		}
		if depth > maxCodeBits {
			return fitHuffman(flatten(counts))
		}
		lengths[n.symbol] = uint8(depth)
	}
	h, _ := newHuffman(lengths)
	return h
}

func flatten(counts []int) []int {
	flat := make([]int, len(counts))
	for i, n := range counts {
		flat[i] = (n + 1) / 2
	}
	return flat
}

// newHuffman reports false if no prefix code has these lengths, or if the escape has none.
func newHuffman(lengths []uint8) (h huffman, ok bool) {
	h.words = make([]codeword, len(lengths))
	next := 0
	for length := uint8(1); length <= maxCodeBits; length++ {
		for symbol := range lengths {
			if lengths[symbol] == length {
				h.words[symbol] = codeword{bits.Reverse16(uint16(next)) >> (16 - length), length}
				h.sorted = append(h.sorted, uint16(symbol))
				h.counts[length]++
				next++
			}
		}
		if next > 1<<length {
			return h, false
		}
		next <<= 1
	}
	return h, lengths[escape] != 0
}

func (h *huffman) has(symbol int) bool { return h.words[symbol].length != 0 }

func (h *huffman) write(w *bitpack.Writer, symbol int) {
	w.Bits(uint64(h.words[symbol].bits), int(h.words[symbol].length))
}

func (h *huffman) read(r *bitpack.Reader) int {
	ahead, rank, before := r.Peek(maxCodeBits), 0, 0
	for length := 1; length <= maxCodeBits; length++ {
		rank, ahead = rank<<1|int(ahead&1), ahead>>1
		count := int(h.counts[length])
		if rank < count {
			r.Bits(length)
			return int(h.sorted[before+rank])
		}
		rank, before = rank-count, before+count
	}
	r.Fail(bitpack.ErrRange)
	return escape
}

// describe writes how many symbols are present and, for each, how many absent ones come before it, and its length.
func (h *huffman) describe(w *bitpack.Writer) {
	w.Uvarint(uint64(len(h.sorted)), 3)
	next := 0
	for symbol, word := range h.words {
		if word.length != 0 {
			w.Uvarint(uint64(symbol-next), 0)
			w.Bits(uint64(word.length), 4)
			next = symbol + 1
		}
	}
}

func parseHuffman(r *bitpack.Reader, symbols int) huffman {
	lengths, next := make([]uint8, symbols), 0
	for range r.Count(3, symbols) {
		next += r.Count(0, symbols-1-next)
		if r.Err() == nil {
			lengths[next] = uint8(r.Bits(4))
		}
		next++
	}
	h, ok := newHuffman(lengths)
	if !ok {
		r.Fail(errModel)
	}
	return h
}
