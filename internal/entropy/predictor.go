package entropy

import "github.com/riposte-net/riposte/internal/schema"

// A predictor guesses the new value of a column that has changed. It uses only integers, so both ends agree.
type predictor struct {
	rule   rule
	source int   // another column, for the rules that use one
	factor int64 // in units of 2^-factorBits, for the rules that scale a term
}

const factorBits = 20

type rule uint8

const (
	likeBase rule = iota
	likeRest
	likeTick
	likeLine   // on the line through the last two versions
	likeSource // equal to an earlier column

	// The rest add a multiple of a term to the base.
	byLine     // the change along that line: drag
	byTime     // the time that has passed: gravity, a clock
	byChange   // an earlier column's change
	byRate     // another column's old value, times the time: velocity
	byMeanRate // the same with the sum of an earlier column's old and new values
	ruleCount
)

// sources returns how many columns the rule can choose its source from, when it predicts column i of n.
func (r rule) sources(i, n int) int {
	switch r {
	case likeSource, byChange, byMeanRate:
		return i
	case byRate:
		return n
	default:
		return 1
	}
}

// A view is a row as far as it is known, and what it is coded against.
type view struct {
	*Context
	columns   []schema.Column
	row, base []int64
}

func (p *predictor) term(v *view, i int) int64 {
	switch j := p.source; p.rule {
	case byLine:
		return v.slope(&v.columns[i], i)
	case byTime:
		return v.elapsed()
	case byChange:
		return v.columns[j].Sub(v.row[j], v.base[j])
	case byRate:
		return v.base[j] * v.elapsed()
	default:
		return (v.base[j] + v.row[j]) * v.elapsed()
	}
}

// guess stays in the column's range, which bounds a residual by the column's width.
func (p *predictor) guess(v *view, i int) int64 { return v.columns[i].Clamp(p.reckon(v, i)) }

func (p *predictor) reckon(v *view, i int) int64 {
	switch p.rule {
	case likeBase:
		return v.base[i]
	case likeRest:
		return v.columns[i].Rest()
	case likeTick:
		return v.Tick
	case likeLine:
		return v.base[i] + v.slope(&v.columns[i], i)
	case likeSource:
		return v.row[p.source]
	default:
		return v.base[i] + (p.term(v, i)*p.factor+1<<(factorBits-1))>>factorBits
	}
}

// residual returns how far column i is from its guess, in the order 0, -1, 1, -2 and so on.
func (p *predictor) residual(v *view, i int) uint64 {
	return zigzag(v.columns[i].Sub(v.row[i], p.guess(v, i)))
}

func zigzag(v int64) uint64   { return uint64(v<<1 ^ v>>63) }
func unzigzag(z uint64) int64 { return int64(z>>1) ^ -int64(z&1) }
