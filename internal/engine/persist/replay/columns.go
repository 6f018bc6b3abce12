package replay

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// A rowModel is what has been learnt of a table's rows. A row is coded column by column: whether it differs from its
// base and, if so, by how much more than a guess.
//
// A new row's base is the table's last new row. A changed row's is its last version, and its guess is the step that the
// column took then, so steady motion is nearly free. A stamp is guessed to be the present tick.
type rowModel struct {
	columns []columnModel
	newest  []int64
	steps   []int64 // by slot, then column
}

type columnModel struct {
	// Each is by context: a column that stood still, one that moved, and a new row.
	differs [3]odds
	by      [3]habit
	// momentum is how many bits guessing the last step has saved of late. Unless it is positive, the guess is none.
	momentum int
}

const (
	still, moving, fresh = 0, 1, 2
	maxMomentum          = 64
)

func (m *rowModel) reset(columns []schema.Column) {
	m.columns, m.newest = m.columns[:0], m.newest[:0]
	for i := range columns {
		m.columns, m.newest = append(m.columns, columnModel{}), append(m.newest, columns[i].Rest())
	}
}

func (m *rowModel) stepsOf(slot int) []int64 {
	width := len(m.columns)
	if end := (slot + 1) * width; end > len(m.steps) {
		m.steps = slices.Grow(m.steps, end-len(m.steps))[:end]
	}
	return m.steps[slot*width:][:width]
}

func (c *codec) codeNewRow(e *Entry, m *rowModel, columns []schema.Column) {
	for i := range columns {
		c.codeValue(e, i, &m.columns[i], fresh, m.newest[i], 0)
	}
	copy(m.newest, e.Values)
}

func (c *codec) codeChange(e *Entry, m *rowModel, columns []schema.Column, old []int64) {
	steps := m.stepsOf(e.Slot)
	for i, last := range steps {
		model, context, guess := &m.columns[i], still, int64(0)
		if last != 0 {
			context = moving
		}
		if model.momentum > 0 {
			guess = last
		}
		c.codeValue(e, i, model, context, old[i], guess)
		steps[i] = columns[i].Sub(e.Values[i], old[i])
		if steps[i] != 0 {
			saved := width(steps[i]) - width(steps[i]-last)
			model.momentum = min(max(model.momentum+saved, -maxMomentum), maxMomentum)
		}
	}
}

func width(v int64) int { return bits.Len64(uint64(max(v, -v))) }

// codeValue codes one column of an entry. Its sums may wrap, and wrap back.
func (c *codec) codeValue(e *Entry, i int, m *columnModel, context int, base, guess int64) {
	var before float64
	if c.tally != nil {
		before = c.spent()
	}
	column, v := &c.header.Tables[e.Table].Columns[i], e.Values[i]
	if column.Kind == schema.Stamp {
		guess = c.image.Tick - base
	}
	switch {
	case !c.bit(&m.differs[context], v != base):
		v = base
	case column.Max-column.Min == 1:
		v = column.Min + column.Max - base
	default:
		v = base + guess + c.number(&m.by[context], column.Sub(v, base+guess))
	}
	e.Values[i] = column.Clamp(v)
	if e.Values[i] != v && column.Kind != schema.Angle {
		c.fail(fmt.Errorf("%.64q is out of its range", column.Name))
	}
	if c.tally != nil {
		c.tally.Tables[e.Table].Columns[i] += c.spent() - before
	}
}
