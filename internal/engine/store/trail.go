package store

import "github.com/riposte-net/riposte/internal/codec/schema"

// A Trail keeps what was predicted for the ticks of coming snapshots. The present shows only the effects of a
// misprediction, and its cause shows at the tick of the snapshot that brings the news.
type Trail struct {
	interval int64
	ticks    []int64
	frames   []Frame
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
func NewTrail(interval, reach int64) *Trail {
	n := reach/interval + 1
	return &Trail{interval: interval, ticks: make([]int64, n), frames: make([]Frame, n)}
}

func (t *Trail) place(tick int64) int { return int(tick / t.interval % int64(len(t.ticks))) }

// Keep copies the newest prediction for a tick.
func (t *Trail) Keep(tick int64, f *Frame) {
	if tick%t.interval == 0 {
		n := t.place(tick)
		t.ticks[n] = tick
		t.frames[n].copy(f)
	}
}

// At returns what was predicted for a tick, or nil if that was not kept.
func (t *Trail) At(tick int64) *Frame {
	if n := t.place(tick); t.ticks[n] == tick {
		return &t.frames[n]
	}
	return nil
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
		audience := schema.Everyone
		if r.Owner == viewer {
			audience = schema.Owner
		}
		for k, is := range truth.values[r.from:r.to] {
			if c, was := &tables[r.table].Columns[k], f.values[guess.from+k]; is != was && c.Audience <= audience {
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
