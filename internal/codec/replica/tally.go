package replica

import (
	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
)

// Tally counts the bits of snapshots by what they were spent on.
type Tally struct {
	// Total is all the bits of all parts, padding included.
	Total  int64
	Tables []TableTally

	form    []int64
	scratch bitpack.Writer
}

// TableTally is one table's part of a Tally.
type TableTally struct {
	// Total is the table's bits: those of its Columns, and those that say which rows and columns follow.
	Total   int64
	Columns []int64
}

// NewTally returns a tally of nothing.
func NewTally(layout Layout) *Tally {
	t := &Tally{Tables: make([]TableTally, len(layout.Tables))}
	for i, table := range layout.Tables {
		t.Tables[i].Columns = make([]int64, len(table.Columns))
	}
	return t
}

// Count has what is sent from now on added to a tally, or to none if it is nil. Counting codes each row again for each
// client that is sent it.
func (h *History) Count(into *Tally) { h.tally = into }

// observe shows some rows of one table, which are being sent, to whatever is sampling or counting.
func (s *Sender) observe(items []item) {
	h := s.history
	for i := 0; i < len(items) && (h.samples != nil || h.tally != nil); i++ {
		it := &items[i]
		sampled := h.samples.wants(it.key.table(), it.audience)
		if sampled || h.tally != nil {
			h.examine(it, s.way(it), sampled)
		}
	}
}

func (h *History) examine(it *item, w way, sampled bool) {
	table, tick := it.key.table(), h.coded.tick
	t := &h.tables[table]
	var x entropy.Context
	row := t.context(&x, it.key.slot(), w, tick)
	if sampled {
		h.samples.forms[table][it.audience].Add(row, &x)
	}
	if tally, form := h.tally, t.Forms[it.audience]; tally != nil {
		tally.form = append(tally.form[:0], make([]int64, len(row))...)
		tally.scratch.Reset()
		w.code.Write(&tally.scratch, form, row, &x, tally.form)
		for i, bits := range tally.form {
			tally.Tables[table].Columns[form.Source(i)] += bits
		}
	}
}
