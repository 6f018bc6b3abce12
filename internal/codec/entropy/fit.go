package entropy

import (
	"cmp"
	"maps"
	"math/bits"
	"runtime"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

// minSamples is the fewest that a code is fitted to.
const minSamples = 24

// Fit returns a better code for the samples than the present one, or that one, and about how many bits it would have
// saved on all the rows that the samples stand for. No row can take more than limit bits in it.
//
// It weighs each choice against the bits that describe it, which is also what keeps it from fitting noise. It uses no
// inexact function, so it gives the same code on every target.
func Fit(s *Samples, present Code, limit int) (best Code, saved int64) {
	if bound(s.form) > limit {
		return present, 0
	}
	updates, creates := s.views()
	improve := func(old *rowCode, samples []view) *rowCode {
		if len(samples) < minSamples {
			return old
		}
		code := fitRow(samples)
		giveWay()
		gain := s.cost(old, samples) - s.cost(code, samples) - described(code.describe)/2
		if gain <= 0 {
			return old
		}
		saved += int64(gain) * int64(s.seen) / int64(len(updates)+len(creates))
		return code
	}
	best = Code{improve(present.update, updates), improve(present.create, creates)}
	return best, saved
}

// giveWay lets ticks that are due go first. A fit takes a good part of a second, and on a core that it shares with
// matches Go would let it run for 10 ms at a time.
func giveWay() { runtime.Gosched() }

func described(describe func(*bitpack.Writer)) int {
	var w bitpack.Writer
	describe(&w)
	return w.Len()
}

func fitRow(samples []view) *rowCode {
	code, columns := new(rowCode), samples[0].columns
	for first := 0; first < len(columns); first += blockSize {
		code.masks = append(code.masks, fitMask(samples, first))
	}
	residuals := make([]uint64, len(samples)) // of each sample's last changed column
	for i := range columns {
		var changes []change
		for k := range samples {
			if v := &samples[k]; v.row[i] != v.base[i] && columns[i].Max-columns[i].Min != 1 {
				changes = append(changes, change{v, &residuals[k], k * periods / len(samples)})
			}
		}
		code.fields = append(code.fields, fitField(changes, i))
		code.fields[i].bind(columns, i)
	}
	return code
}

func fitMask(samples []view, first int) maskCode {
	masks, seen := make([]int64, len(samples)), map[int64]int{}
	for k, v := range samples {
		masks[k] = int64(maskOf(v.row, v.base, first))
		seen[masks[k]]++
	}
	maps.DeleteFunc(seen, func(_ int64, n int) bool { return n < 2 })
	m := maskCode{common: newDictionary(highest(seen, maxMasks))}

	symbols := 1 + len(m.common.values)
	general, byContext := make([]int, symbols), make([][]int, symbols+1)
	for context := range byContext {
		byContext[context] = make([]int, symbols)
	}
	for k := range samples {
		symbol := m.common.find(masks[k])
		general[symbol]++
		byContext[m.context(&samples[k], first)][symbol]++
	}
	m.tables, m.tableOf = []huffman{{}}, make([]uint8, len(byContext))
	shared := fitHuffman(general)
	for context, counts := range byContext {
		// What a context has seen only once goes through its escape, which so learns how often surprises come.
		own, bits := slices.Clone(counts), 0
		for symbol, n := range counts {
			if n == 1 && symbol != escape {
				own[symbol], own[escape] = 0, own[escape]+1
			}
		}
		table := fitHuffman(own)
		for symbol, n := range own {
			bits += n * int(table.words[symbol].length)
			if symbol != escape {
				bits -= n * int(shared.words[symbol].length)
			}
		}
		if bits+described(table.describe) < 0 && len(m.tables) < maxMaskTables {
			m.tableOf[context], m.tables = uint8(len(m.tables)), append(m.tables, table)
			for symbol := 1; symbol < symbols; symbol++ {
				general[symbol] -= max(own[symbol]-1, 0)
			}
		}
	}
	m.tables[0] = fitHuffman(general)
	return m
}

// highest returns the keys with the n highest scores, from the top.
func highest(scores map[int64]int, n int) []int64 {
	keys := slices.SortedFunc(maps.Keys(scores), func(a, b int64) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	return keys[:min(n, len(keys))]
}

// information returns about how many bits some symbols take in their best code, with the code's description.
func information(counts []int) int {
	const perSymbol, fraction = 7, 8
	// log2 interpolates between powers of two along a parabola, which is within 0.01.
	log2 := func(n int) int {
		whole := bits.Len(uint(n)) - 1
		part := n<<fraction>>whole - 1<<fraction
		return whole<<fraction + part + part*(1<<fraction-part)*11>>(fraction+5)
	}
	total, sum, table := 0, 0, 0
	for _, n := range counts {
		if n > 0 {
			total, sum, table = total+n, sum+n*log2(n), table+perSymbol
		}
	}
	if total == 0 {
		return 0
	}
	// A Huffman code spends at least a bit on each.
	return max((total*log2(total)-sum)>>fraction, total) + table + 2*perSymbol
}
