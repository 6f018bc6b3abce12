package entropy

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A change is a sample in which the column being fitted changed.
type change struct {
	*view
	lastResidual *uint64
	period       int // which part of the sampled time it is from
}

const (
	periods = 16
	// Predictors are first compared on a few changes, and the most promising then on more.
	firstTrials, finalists, maxTrials = 32, 6, 256
)

func fitField(changes []change, i int) fieldCode {
	best := fieldCode{common: newDictionary(nil)}
	best.predictor = choosePredictor(changes, i, &best)
	least := best.fitTables(changes, i) + described(best.describe)
	if common := commonValues(changes, i, best.predictor); len(common) > 0 {
		// The best predictor may be another once the common values are out of its way.
		f := fieldCode{common: newDictionary(common)}
		f.predictor = choosePredictor(changes, i, &f)
		if f.fitTables(changes, i)+described(f.describe) < least {
			best = f
		}
	}
	for _, c := range changes {
		*c.lastResidual = best.residual(c.view, i)
	}
	return best
}

// A candidate is a predictor, and about how many bits some trials take with it.
type candidate struct {
	predictor
	bits int
}

// choosePredictor tries every rule with every source, for a field that has its common values.
func choosePredictor(changes []change, i int, f *fieldCode) predictor {
	if len(changes) == 0 {
		return predictor{}
	}
	giveWay()
	var all []candidate
	for r := range ruleCount {
		for source := range r.sources(i, len(changes[0].row)) {
			all = append(all, candidate{predictor: predictor{rule: r, source: source}})
		}
	}
	trials := spread(changes, maxTrials)
	if len(trials) > firstTrials {
		all = f.shortlist(all, spread(changes, firstTrials), len(trials), i)
	}
	// The first rule needs no factor, so one candidate is always left.
	return f.shortlist(append(all, candidate{}), trials, len(trials), i)[0].predictor
}

// spread returns up to n of some changes, evenly spaced.
func spread(changes []change, n int) []change {
	some := make([]change, min(len(changes), n))
	for k := range some {
		some[k] = changes[k*len(changes)/len(some)]
	}
	return some
}

// shortlist returns the best few candidates in order, by some trials that stand for a greater number.
func (f *fieldCode) shortlist(all []candidate, trials []change, standFor, i int) []candidate {
	best, counts := make([]candidate, 0, finalists+1), make([]int, f.symbols())
	for _, c := range all {
		c.bind(trials[0].columns, i)
		// A more elaborate rule must earn its place.
		c.bits = 2 * int(c.rule)
		if c.rule >= byLine {
			c.bits += factorBits
			if !c.fitFactor(trials, i) {
				continue
			}
		}
		clear(counts)
		raw := 0
		for _, t := range trials {
			raw += count(counts, f.symbol(t.row[i], c.residual(t.view, i)))
		}
		c.bits += (raw + information(counts)) * standFor / len(trials)
		rank := len(best)
		for rank > 0 && c.bits < best[rank-1].bits {
			rank--
		}
		best = slices.Insert(best, rank, c)
		best = best[:min(len(best), finalists)]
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
	if len(ratios) < max(len(trials)/4, 1) {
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
func (f *fieldCode) fitTables(changes []change, i int) int {
	// The search counts only the symbols that occur, which are few.
	var occurring []int
	places, counts := make([]int, len(changes)), make([]int, f.symbols())
	raw := 0
	for k, ch := range changes {
		symbol := f.symbol(ch.row[i], f.residual(ch.view, i))
		if counts[symbol] == 0 {
			occurring = append(occurring, symbol)
		}
		raw += count(counts, symbol)
		places[k] = slices.Index(occurring, symbol)
	}
	best, least := [][]int{counts}, information(counts)
	for c := noClue + 1; c < clueCount && len(changes) >= minSamples; c++ {
		h := histogram{symbols: len(occurring), below: make([]int, (clueValues+1)*len(occurring))}
		for k, ch := range changes {
			h.row(uint8(c.value(ch.view, i, f.wrap, *ch.lastResidual)) + 1)[places[k]]++
		}
		h.accumulate()
		if edges, bits := h.split(); bits < least {
			f.clue, f.cuts, best, least = c, edges[1:len(edges)-1], h.groups(edges, occurring, f.symbols()), bits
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
	return least + raw
}
