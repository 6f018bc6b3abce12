package store

import (
	"math/bits"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// A Trail keeps what one player's client predicted for the ticks of coming snapshots. The present shows only the
// lasting effects of a misprediction, and its cause shows at the tick of the snapshot that brings the news.
type Trail struct {
	// Detailed keeps each prediction whole, for At. Otherwise only a digest of it is kept.
	Detailed bool

	tables   []*Table
	viewer   uint32
	roster   int // the table that has the player's ping, which no rule predicts
	interval int64
	kept     []prediction
}

type prediction struct {
	tick   int64
	digest uint64
	frame  Frame // has no rows unless the trail was Detailed
}

// A Difference is one way in which a snapshot is not what was predicted.
type Difference struct {
	Table, Column int
	// By is the snapshot's value less the prediction, in the game's units. For WholeRow, it is 1 if only the snapshot
	// has the row, and -1 if only the prediction does.
	By float32
}

// WholeRow is the Column of a row that only one side has.
const WholeRow = -1

// NewTrail returns a trail for predictions that run up to reach ticks past a snapshot.
func NewTrail(tables []*Table, roster int, viewer uint32, interval, reach int64) *Trail {
	kept := make([]prediction, reach/interval+1)
	return &Trail{tables: tables, viewer: viewer, roster: roster, interval: interval, kept: kept}
}

func (t *Trail) place(tick int64) *prediction { return &t.kept[tick/t.interval%int64(len(t.kept))] }

// Keep notes the newest prediction for a tick.
func (t *Trail) Keep(tick int64, f *Frame) {
	if tick%t.interval != 0 {
		return
	}
	p := t.place(tick)
	p.tick, p.digest, p.frame.rows = tick, t.digest(f), p.frame.rows[:0]
	if t.Detailed {
		p.frame.copy(f)
	}
}

// At returns what was predicted for a tick, or nil if that was not kept whole.
func (t *Trail) At(tick int64) *Frame {
	if p := t.place(tick); p.tick == tick && len(p.frame.rows) > 0 {
		return &p.frame
	}
	return nil
}

// Missed reports whether a tick was predicted, and its snapshot has other rows or other values.
func (t *Trail) Missed(tick int64, truth *Frame) bool {
	p := t.place(tick)
	return p.tick == tick && p.digest != t.digest(truth)
}

// Changed reports whether two predictions of one tick differ in a row, or in any field that the player is sent.
func (t *Trail) Changed(before, after *Frame) bool {
	return len(before.rows) > 0 && t.digest(before) != t.digest(after)
}

// Moved reports whether a row is in another place in the second of two predictions of one tick. A place is a Lerp
// field. Where the rows have none, as on a grid, any field may be one.
func (t *Trail) Moved(before, after *Frame) bool {
	blends := false
	for _, r := range after.rows {
		old := before.find(r.table, r.id)
		for k, is := range after.values[r.from:r.to] {
			c := &t.tables[r.table].Columns[k]
			if !c.Lerp || !r.sends(c, t.viewer) {
				continue
			}
			if old != nil && before.values[old.from+k] != is {
				return true
			}
			blends = true
		}
	}
	return !blends && t.Changed(before, after)
}

// digest sums up which rows a frame has, and the values that the player is sent.
func (t *Trail) digest(f *Frame) (sum uint64) {
	mix := func(v uint64) { sum = bits.RotateLeft64((sum^v)*0x9e3779b97f4a7c15, 29) + 1 }
	for _, r := range f.rows {
		if r.table == t.roster {
			continue
		}
		mix(r.id)
		for k, v := range f.values[r.from:r.to] {
			if r.sends(&t.tables[r.table].Columns[k], t.viewer) {
				mix(uint64(v))
			}
		}
	}
	return sum
}

// sends reports whether a viewer is sent one of the row's columns.
func (r *frameRow) sends(c *schema.Column, viewer uint32) bool {
	return c.Audience == schema.Everyone || c.Audience == schema.Owner && r.Owner == viewer
}

func (f *Frame) copy(from *Frame) {
	f.rows, f.values = append(f.rows[:0], from.rows...), append(f.values[:0], from.values...)
}

// Differ fills the spare capacity of a list with how the truth differs from f, in the columns that a viewer is sent.
// It names each field once, however many rows and columns differ in it.
func (f *Frame) Differ(list []Difference, tables []*Table, truth *Frame, viewer uint32) []Difference {
	for i := range truth.rows {
		r := &truth.rows[i]
		guess := f.find(r.table, r.id)
		if guess == nil {
			list = note(list, tables, Difference{r.table, WholeRow, 1})
			continue
		}
		for k, is := range truth.values[r.from:r.to] {
			if c, was := &tables[r.table].Columns[k], f.values[guess.from+k]; is != was && r.sends(c, viewer) {
				list = note(list, tables, Difference{r.table, k, gap(c, is, was)})
			}
		}
	}
	for _, r := range f.rows {
		if truth.find(r.table, r.id) == nil {
			list = note(list, tables, Difference{r.table, WholeRow, -1})
		}
	}
	return list
}

func gap(c *schema.Column, to, from int64) float32 {
	switch {
	case c.Kind == schema.Opaque:
		return 0
	case c.Step != 0:
		return float32(c.Distance(to, from) * c.Step)
	}
	return float32(c.Distance(to, from))
}

func note(list []Difference, tables []*Table, d Difference) []Difference {
	for _, old := range list {
		if old.Table == d.Table && old.Field(tables) == d.Field(tables) {
			return list
		}
	}
	if len(list) == cap(list) {
		return list
	}
	return append(list, d)
}

// Field returns the name of the column, which is empty for a whole row.
func (d Difference) Field(tables []*Table) string {
	if d.Column == WholeRow {
		return ""
	}
	return tables[d.Table].Columns[d.Column].Name
}
