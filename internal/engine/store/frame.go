package store

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Frame is a copy of the rows that one player's client predicts.
type Frame struct {
	rows   []frameRow // in order of table, then id
	values []int64
}

type frameRow struct {
	replica.Identity
	table    int
	id       uint64
	slot     int32
	from, to int // in values
}

// Capture rounds an owner's rows and copies them. It tells clamped of each row that was out of range.
func (f *Frame) Capture(tables []*Table, owner uint32, clamped func(*schema.Column)) {
	f.rows, f.values = f.rows[:0], f.values[:0]
	for _, t := range tables {
		first := len(f.rows)
		t.predicted(owner, func(r *Row) {
			from, to := len(f.values), len(f.values)+len(t.Columns)
			f.values = extend(f.values, to-1)
			if column := t.Round(r, f.values[from:]); column != schema.Fine {
				clamped(&t.Columns[column])
			}
			f.rows = append(f.rows, frameRow{r.Identity, t.Number, r.ID, r.Slot, from, to})
		})
		if t.Shared {
			slices.SortFunc(f.rows[first:], func(a, b frameRow) int { return cmp.Compare(a.id, b.id) })
		}
		t.Recycle()
	}
}

// Restore makes the owner's rows what they were at Capture.
func (f *Frame) Restore(tables []*Table, owner uint32) {
	for _, t := range tables {
		t.predicted(owner, func(r *Row) {
			if f.find(t.Number, r.ID) == nil {
				t.Remove(r)
			}
		})
	}
	for _, r := range f.rows {
		t := tables[r.table]
		t.Unpack(t.Put(r.slot, r.Identity).Data, f.values[r.from:r.to])
	}
}

func (f *Frame) find(table int, id uint64) *frameRow {
	i, found := slices.BinarySearchFunc(f.rows, id, func(r frameRow, id uint64) int {
		return cmp.Or(cmp.Compare(r.table, table), cmp.Compare(r.id, id))
	})
	if !found {
		return nil
	}
	return &f.rows[i]
}

// match returns the place in f.values of another frame's row, unless it is missing or has teleported.
func (f *Frame) match(t *Table, r *frameRow, values []int64) (from int, ok bool) {
	same := f.find(r.table, r.id)
	if same == nil || t.Teleported(values, f.values[same.from:same.to]) {
		return 0, false
	}
	return same.from, true
}

// Draw loads the frame's rows into a view's tables, a share of the way to the next frame and moved by the fade.
func (f *Frame) Draw(tables []*Table, next *Frame, share float64, fade *Fade, scratch []int64) {
	for i := range f.rows {
		r := &f.rows[i]
		t, values := tables[r.table], scratch[:r.to-r.from]
		copy(values, f.values[r.from:])
		if from, ok := next.match(t, r, values); ok {
			t.Blend(values, next.values[from:], share)
		}
		if from, ok := fade.at.match(t, r, values); ok {
			for k := range values {
				if offset := fade.offsets[from+k]; offset != 0 {
					values[k] = t.Columns[k].Move(values[k], geom.Mul(offset, fade.left))
				}
			}
		}
		t.Load(r.slot, r.Identity, values)
	}
}

// Fade hides corrections. It holds how far each Lerp column is drawn from where it is predicted, which shrinks to
// nothing. The prediction itself takes each correction at once.
type Fade struct {
	at      Frame     // the rows after the last correction
	offsets []float64 // beside at.values
	left    float64   // the share of the offsets that remains
	spare   []float64
}

// Shrink scales what is left of the corrections.
func (d *Fade) Shrink(by float64) {
	d.left *= by
	if d.left < 1e-4 {
		d.at.rows = d.at.rows[:0]
	}
}

// Add takes in the difference between two predictions of one tick.
func (d *Fade) Add(tables []*Table, before, after *Frame) {
	offsets := extend(d.spare[:0], len(after.values))
	clear(offsets)
	for i := range after.rows {
		r := &after.rows[i]
		t, values := tables[r.table], after.values[r.from:r.to]
		old := before.find(r.table, r.id)
		if old == nil {
			continue
		}
		was := before.values[old.from:old.to]
		teleported := t.Teleported(was, values)
		fading, isFading := d.at.match(t, r, values)
		for k := range values {
			c := &t.Columns[k]
			// A rotation's columns jump when it changes sign, so the way between two of them may be the long one.
			if !c.Lerp || teleported || c.Kind == schema.Rotation {
				continue
			}
			offsets[r.from+k] = c.Distance(was[k], values[k])
			if isFading {
				offsets[r.from+k] += geom.Mul(d.offsets[fading+k], d.left)
			}
		}
	}
	d.at.rows, d.at.values = append(d.at.rows[:0], after.rows...), append(d.at.values[:0], after.values...)
	d.offsets, d.spare, d.left = offsets, d.offsets, 1
}
