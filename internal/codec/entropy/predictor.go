package entropy

import (
	"math"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// A predictor guesses the new value of a column that has changed. It uses only integers, so both ends agree.
type predictor struct {
	rule   rule
	source int   // another column, for the rules that use one
	factor int64 // in units of 2^-factorBits, for the rules that scale a term

	// What bind has taken from the schema, so that coding a value needs no visit to it and no branch on its kind.
	min, max, rest   int64
	wrap, sourceWrap wrap
}

// A wrap is how many high bits of a difference to drop, so that it goes the shorter way round an angle.
type wrap uint8

func wrapOf(c *schema.Column) wrap {
	if c.Kind == schema.Angle {
		return wrap(64 - c.Width())
	}
	return 0
}

func (w wrap) sub(to, from int64) int64 { return (to - from) << (w & 63) >> (w & 63) }

func (p *predictor) bind(columns []schema.Column, i int) {
	c := &columns[i]
	p.min, p.max, p.rest, p.wrap, p.sourceWrap = c.Min, c.Max, c.Rest(), wrapOf(c), wrapOf(&columns[p.source])
	if p.wrap != 0 {
		p.min, p.max = math.MinInt64, math.MaxInt64
	}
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
	age       int64 // of the base, or 0 for a new row
	gap       int64 // from the prior to the base
}

func newView(x *Context, f *schema.Form, row []int64) view {
	v := view{Context: x, columns: f.Columns, row: row, base: f.Rest, gap: x.BaseTick - x.PriorTick}
	if x.Base != nil {
		v.base, v.age = x.Base, x.Tick-x.BaseTick
	}
	return v
}

// line returns how far column i would have moved since the base, along its line through the prior.
func (p *predictor) line(v *view, i int) int64 {
	if v.Prior == nil {
		return 0
	}
	moved := p.wrap.sub(v.base[i], v.Prior[i]) * v.age
	if v.gap > 1 { // dividing is slow
		moved /= v.gap
	}
	return moved
}

func (p *predictor) term(v *view, i int) int64 {
	switch j := p.source; p.rule {
	case byLine:
		return p.line(v, i)
	case byTime:
		return v.age
	case byChange:
		return p.sourceWrap.sub(v.row[j], v.base[j])
	case byRate:
		return v.base[j] * v.age
	default:
		return (v.base[j] + v.row[j]) * v.age
	}
}

// guess stays in the column's range, or wraps into it, which bounds a residual by the column's width.
func (p *predictor) guess(v *view, i int) int64 {
	if p.rule == likeBase {
		return v.base[i]
	}
	return p.reckon(v, i)
}

func (p *predictor) reckon(v *view, i int) int64 {
	guess := v.base[i]
	switch p.rule {
	case likeRest:
		guess = p.rest
	case likeTick:
		guess = v.Tick
	case likeLine:
		guess += p.line(v, i)
	case likeSource:
		guess = v.row[p.source]
	default:
		guess += (p.term(v, i)*p.factor + 1<<(factorBits-1)) >> factorBits
	}
	return min(max(guess, p.min), p.max)
}

// residual returns how far column i is from its guess, in the order 0, -1, 1, -2 and so on.
func (p *predictor) residual(v *view, i int) uint64 {
	return zigzag(p.wrap.sub(v.row[i], p.guess(v, i)))
}

func zigzag(v int64) uint64   { return uint64(v<<1 ^ v>>63) }
func unzigzag(z uint64) int64 { return int64(z>>1) ^ -int64(z&1) }
