package store

import (
	"math"
	"strings"
)

// A Stall is a field that the rules keep changing, and that rounding keeps putting back.
type Stall struct {
	Table, Column int
	Row           uint64
	// At is its value, in steps.
	At float64
	// Slowed says that it came there a step at a time, on its way to zero.
	Slowed bool
	// Sluggish says that in all the table's rows it has seldom moved by more than a step or two.
	Sluggish bool
}

// Stalls watches the scaled fields of the authority's tables.
type Stalls struct {
	tables []tableWatch
	found  Stall
	has    bool
}

type tableWatch struct {
	columns []columnWatch
	cells   []cell // by slot, then column
}

type columnWatch struct {
	first      int // of its field: a vector stalls only if no axis moves
	slow, fast int // counts of changes
	due, wait  int64
}

type cell struct {
	row      uint64
	at, came float64 // its rounded value, and the last change to that
	stalled  int     // ticks
	moved    int64   // the last tick at which any axis of its field did, kept in the first
}

const (
	patience = 20   // ticks of a stall before it is looked into
	faint    = 0.05 // of a step: less is the noise of arithmetic
)

// Watch looks at the rows that a tick has touched, before they are rounded.
func (s *Stalls) Watch(tables []*Table, tick int64) {
	s.tables = extend(s.tables, len(tables)-1)
	for _, t := range tables {
		w := &s.tables[t.Number]
		if w.columns == nil {
			w.columns = watchColumns(t)
		}
		for _, slot := range t.Touching() {
			if row := t.At(int(slot)); row != nil {
				n := len(w.columns)
				w.cells = extend(w.cells, int(slot+1)*n)
				s.watchRow(t, row, w.cells[int(slot)*n:][:n], tick)
			}
		}
	}
}

func watchColumns(t *Table) []columnWatch {
	columns := make([]columnWatch, len(t.Columns))
	for k, c := range t.Columns {
		columns[k] = columnWatch{first: k, wait: 3 * patience}
		if k > 0 && (strings.HasSuffix(c.Name, ".Y") || strings.HasSuffix(c.Name, ".Z")) {
			columns[k].first = columns[k-1].first
		}
	}
	return columns
}

func (s *Stalls) watchRow(t *Table, row *Row, cells []cell, tick int64) {
	columns := s.tables[t.Number].columns
	for k, wanted := range t.Scaled(row.Data) {
		c, w := &cells[k], &columns[k]
		at, change := math.Floor(wanted+0.5), math.Abs(wanted-c.at)
		switch {
		case c.row != row.ID:
			*c = cell{row: row.ID, at: at}
			continue
		case change > 2:
			w.fast++
		case change > faint:
			w.slow++
		}
		c.stalled++
		if at != c.at {
			c.at, c.came, c.stalled, cells[w.first].moved = at, at-c.at, 0, tick
		} else if change <= faint {
			c.stalled = 0
		}
		if c.stalled < patience || tick-cells[w.first].moved < patience || tick < w.due || s.has {
			continue
		}
		slowed, sluggish := math.Abs(c.came) == 1 && c.came*at < 0, w.slow > 10*w.fast
		if slowed || sluggish {
			s.found, s.has = Stall{t.Number, k, row.ID, at, slowed, sluggish}, true
		}
	}
}

// Due returns a stall that is worth a trial. It offers each column ever less often.
func (s *Stalls) Due(tick int64) (Stall, bool) {
	if !s.has {
		return Stall{}, false
	}
	w := &s.tables[s.found.Table].columns[s.found.Column]
	s.has, w.due, w.wait = false, tick+w.wait, 4*w.wait
	return s.found, true
}
