package entropy

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// A change is a sample in which the column being fitted changed.
type change struct {
	*view
	lastResidual *uint64
	period       int // which part of the sampled time it is from
}

const (
	periods = 16
	// Predictors are compared on this many changes.
	maxTrials = 256
)

func fitField(changes []change, i int) fieldCode {
	trials := make([]change, min(len(changes), maxTrials))
	for k := range trials {
		trials[k] = changes[k*len(changes)/len(trials)]
	}
	var best fieldCode
	least := math.MaxInt
	// The best predictor may be another once the common values are out of its way.
	for _, common := range [][]int64{nil, commonValues(changes, i, choosePredictor(trials, i, new(fieldCode)))} {
		f := fieldCode{common: newDictionary(common)}
		f.predictor = choosePredictor(trials, i, &f)
		if bits := f.fitTables(changes, i) + described(f.describe); bits < least {
			best, least = f, bits
		}
	}
	for _, c := range changes {
		*c.lastResidual = best.residual(c.view, i)
	}
	return best
}

// choosePredictor tries every rule with every source, for a field that has its common values.
func choosePredictor(trials []change, i int, f *fieldCode) (best predictor) {
	least, counts := math.MaxInt, make([]int, f.symbols())
	for r := range ruleCount {
		giveWay()
		for source := 0; len(trials) > 0 && source < r.sources(i, len(trials[0].row)); source++ {
			p := predictor{rule: r, source: source}
			p.bind(trials[0].columns, i)
			// A more elaborate rule must earn its place.
			bits := 2 * int(r)
			if r >= byLine {
				bits += factorBits
				if !p.fitFactor(trials, i) {
					continue
				}
			}
			clear(counts)
			for _, c := range trials {
				bits += count(counts, f.symbol(c.row[i], p.residual(c.view, i)))
			}
			bits += information(counts)
			if bits < least {
				best, least = p, bits
			}
		}
	}
	return best
}

// count adds a symbol to its counts, and returns how many raw bits follow it.
func count(counts []int, symbol int) int {
	counts[symbol]++
	if symbol > classes {
		return 0
	}
	return rawBits(symbol - 1)
}

// fitFactor takes the median ratio of change to term, which outliers do not move, and reports whether it is of use.
// Larger terms count for more, since their ratios are less rounded.
func (p *predictor) fitFactor(trials []change, i int) bool {
	type ratio struct {
		value  float64
		weight int
	}
	ratios, total := make([]ratio, 0, maxTrials), 0
	for _, c := range trials {
		if term := p.term(c.view, i); term != 0 {
			weight := bits.Len64(zigzag(term))
			ratios = append(ratios, ratio{float64(c.columns[i].Sub(c.row[i], c.base[i])) / float64(term), weight})
			total += weight
		}
	}
	if len(ratios) < len(trials)/4 {
		return false
	}
	slices.SortFunc(ratios, func(a, b ratio) int { return cmp.Compare(a.value, b.value) })
	for _, r := range ratios {
		total -= 2 * r.weight
		if total <= 0 {
			p.factor = int64(math.Round(math.Ldexp(min(max(r.value, -1e6), 1e6), factorBits)))
			break
		}
	}
	return p.factor != 0
}

// commonValues returns the values that save more than they cost to describe. A value that is sent many times in a short
// while is one change waiting for its acknowledgement, and says nothing of the future.
func commonValues(changes []change, i int, p predictor) []int64 {
	if len(changes) > 0 && changes[0].columns[i].Audience != schema.Everyone {
		return nil // everyone is sent the code, so it must not quote a secret
	}
	saved, seenIn := map[int64]int{}, map[int64]uint{}
	for _, c := range changes {
		if residual := p.residual(c.view, i); residual != 0 {
			saved[c.row[i]] += rawBits(classOf(residual))
			seenIn[c.row[i]] |= 1 << c.period
		}
	}
	for v := range saved {
		if seen := seenIn[v]; saved[v] < 2*bits.Len64(zigzag(v))+8 || seen>>bits.TrailingZeros(seen) < 4 {
			delete(saved, v)
		}
	}
	return slices.Sorted(slices.Values(highest(saved, maxCommon)))
}

// fitTables picks the clue and its cuts, fits the Huffman codes, and returns about how many bits the changes then take.
func (f *fieldCode) fitTables(changes []change, i int) (least int) {
	var best [][]int
	least = math.MaxInt
	for c := range clueCount {
		giveWay()
		byValue, raw := make([][]int, clueValues), 0
		for value := range byValue {
			byValue[value] = make([]int, f.symbols())
		}
		for _, ch := range changes {
			raw += count(byValue[c.value(ch.view, i, f.wrap, *ch.lastResidual)], f.symbol(ch.row[i], f.residual(ch.view, i)))
		}
		if cuts, groups, bits := split(byValue); bits+raw < least {
			f.clue, f.cuts, best, least = c, cuts, groups, bits+raw
		}
	}
	for _, counts := range best {
		// The symbols that were seen once tell how often an unseen one will come.
		for _, n := range counts[1:] {
			if n == 1 {
				counts[escape]++
			}
		}
		f.tables = append(f.tables, fitHuffman(counts))
	}
	return least
}

// split cuts a clue's values into runs, one cut at a time for as long as that pays. It returns each run's counts.
func split(byValue [][]int) (cuts []uint8, groups [][]int, bits int) {
	below := [][]int{make([]int, len(byValue[0]))} // running totals
	for _, counts := range byValue {
		below = append(below, combine(below[len(below)-1], counts, 1))
	}
	group := make([]int, len(below[0]))
	bitsOf := func(from, to uint8) int {
		for symbol := range group {
			group[symbol] = below[to][symbol] - below[from][symbol]
		}
		return information(group)
	}
	// A cut changes only the run that it falls in.
	edges := []uint8{0, clueValues}
	bits = bitsOf(0, clueValues)
	for range maxTables - 1 {
		best, gain := uint8(0), 0
		for i, from := range edges[:len(edges)-1] {
			to := edges[i+1]
			whole := bitsOf(from, to)
			for cut := from + 1; cut < to; cut++ {
				if slices.Max(byValue[cut]) == 0 {
					continue
				}
				if g := whole - bitsOf(from, cut) - bitsOf(cut, to); g > gain {
					best, gain = cut, g
				}
			}
		}
		if gain == 0 {
			break
		}
		edges, bits = slices.Sorted(slices.Values(append(edges, best))), bits-gain
	}
	for i, from := range edges[:len(edges)-1] {
		groups = append(groups, combine(below[edges[i+1]], below[from], -1))
	}
	return append(cuts, edges[1:len(edges)-1]...), groups, bits
}

func combine(a, b []int, sign int) []int {
	sum := slices.Clone(a)
	for i, n := range b {
		sum[i] += sign * n
	}
	return sum
}
