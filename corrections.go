package riposte

import (
	"math"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/store"
	"github.com/riposte-net/riposte/transport"
)

// Only a client knows what it predicted, so an authority that traces corrections has to ask. An inquiry is a byte after
// its kind: 1 to begin, and 0 to stop. Meanwhile the client sends, for each correction:
//
//	varint   the snapshot's tick
//	varint   how long before it the last one was
//	count    of differences, and for each:
//	  the table's number; the column's, or -1 for a whole row; the difference, as a float32

var correctionChannel = transport.Reliable(3)

const maxMismatches = 12

// A Correction is a snapshot that showed a player's predicted rows to be wrong, and how they were.
type Correction struct {
	Player PlayerID
	// The prediction went wrong after the tick Since, and by Tick, which is the snapshot's.
	Since, Tick Tick
	// Mismatches are the first 12 fields that were not as predicted for Tick. If there is none, the player's rows were
	// right so far, and Predict read another row that has changed. The slice is valid only during the call.
	Mismatches []Mismatch
}

// A Mismatch is a field that a client predicted wrongly.
type Mismatch struct {
	// Table and Field are as in [Traffic]. Field is empty for a row that only one side had.
	Table, Field string
	// By is the authority's value less the client's, or 0 for text and ids. For a whole row it is 1 if the client
	// lacked it, and -1 if the authority did.
	By float64
}

// TraceCorrections has f told of the client's corrections during Frame, or stops that if f is nil.
func (c *Client[W, I]) TraceCorrections(f func(Correction)) { c.tracer.tell = f }

// TraceCorrections asks every client to report its corrections, which f is told of during Update, or stops that if f is
// nil. A report names real fields, and comes no more often than snapshots do, but is otherwise the client's own word.
func (a *Authority[W, I]) TraceCorrections(f func(Correction)) { a.tracer.tell = f }

// A tracer holds the latest correction, at either end.
type tracer struct {
	tell func(Correction)

	since, tick int64
	differences []store.Difference
	room        [maxMismatches]store.Difference
	mismatches  [maxMismatches]Mismatch
}

func (t *tracer) report(player PlayerID, tables []*store.Table) {
	if t.tell == nil {
		return
	}
	for i, d := range t.differences {
		t.mismatches[i] = Mismatch{Table: tables[d.Table].Name, Field: d.Field(tables)}
		if by := float64(d.By); math.Abs(by) <= math.MaxFloat32 {
			t.mismatches[i].By = by
		}
	}
	t.tell(Correction{player, Tick(t.since), Tick(t.tick), t.mismatches[:len(t.differences)]})
}

func (t *tracer) write(w *bitpack.Writer, tables []*store.Table) {
	w.Reset()
	w.Uvarint(uint64(t.tick), 16)
	w.Uvarint(uint64(t.tick-t.since), 2)
	w.Uvarint(uint64(len(t.differences)), 1)
	for _, d := range t.differences {
		w.Int(int64(d.Table), 0, int64(len(tables)-1))
		w.Int(int64(d.Column), store.WholeRow, int64(len(tables[d.Table].Columns)-1))
		w.Bits(uint64(math.Float32bits(d.By)), 32)
	}
}

func (t *tracer) read(r *bitpack.Reader, tables []*store.Table, now Tick) error {
	tick, span := r.Uvarint(16), r.Uvarint(2)
	if tick > uint64(now) || span > tick {
		r.Fail(bitpack.ErrRange)
	}
	t.since, t.tick, t.differences = int64(tick-span), int64(tick), t.room[:r.Count(1, maxMismatches)]
	for i := range t.differences {
		d := &t.differences[i]
		d.Table = int(r.Int(0, int64(len(tables)-1)))
		d.Column = int(r.Int(store.WholeRow, int64(len(tables[d.Table].Columns)-1)))
		d.By = math.Float32frombits(uint32(r.Bits(32)))
	}
	return r.Err()
}

// A verdict is what a snapshot showed of the prediction.
type verdict struct {
	wrong     bool // in any row or field
	moved     bool // so that a row is now in another place
	explained bool // the tracer holds why
}

// correct reconciles the prediction with the newest whole snapshot, and tells whoever is tracing if it was wrong.
func (s *session[W, I]) correct() {
	s.trail.Detailed = s.asked || s.tracer.tell != nil
	v := s.reconcile(s.received, s.whole, &s.tracer)
	if v.wrong {
		s.stats.Corrections++
	}
	if v.moved {
		s.stats.PositionCorrections++
	}
	if !v.wrong || !v.explained {
		return
	}
	s.tracer.report(s.me, s.world.tables)
	if s.asked {
		s.tracer.write(&s.writer, s.world.tables)
		_ = s.link.Conn().Send(correctionChannel, s.writer.Bytes()) // play does not depend on it
	}
}

// explain compares a snapshot, which has just become the present, with what was predicted for its tick. It reports
// false if that is not known, because tracing has only begun or the clock was turned back.
func (p *predictor[W, I]) explain(into *tracer, since, tick int64) bool {
	if !p.trail.Detailed || since == 0 || p.trail.At(tick) == nil {
		return false
	}
	into.since, into.tick = since, tick
	into.differences = p.trail.At(tick).Differ(into.room[:0], p.world.tables, &p.present, uint32(p.me))
	// The player's ping is in a row of theirs too, and is no fault of the rules.
	roster := p.world.roster.rows.table.Number
	into.differences = slices.DeleteFunc(into.differences, func(d store.Difference) bool { return d.Table == roster })
	return true
}

// inquire tells a client if the authority has begun or stopped tracing.
func (p *peer) inquire(tracing bool) {
	if p.asked == tracing {
		return
	}
	p.asked = tracing
	if tracing {
		p.send([]byte{kindInquiry, 1})
	} else {
		p.send([]byte{kindInquiry, 0})
	}
}

// hearCorrection drops a report that comes unasked or too fast. An honest client's may, after a stall.
func (a *Authority[W, I]) hearCorrection(p *peer, now time.Time) error {
	rate := float64(a.rules.tickRate) / float64(a.rules.interval)
	if !p.asked || p.id == 0 || !p.corrections.take(now, 1, rate, 2*rate) {
		return nil
	}
	err := a.tracer.read(&a.reader, a.world.tables, a.tick)
	if err == nil {
		a.tracer.report(p.id, a.world.tables)
	}
	return err
}
