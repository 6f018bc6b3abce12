package vr

// Every signal begins with its kind, in 2 bits, and the count of the placement that it belongs to.
//
//	samples, both ways     up to 8 records: the new ones, after those of the signal before
//	reminder, to a player  the newest record of someone who has fallen silent
//	verdict, to a player   the time of a sample of theirs, its faults, and how far its head was moved
//	renew, from a player   nothing: it has just started, and asks to be placed where it is
//	watch, from a spectator
//
// The first record of a signal is written against nothing, the second against the first, and the others against the
// line through the two before. So a signal decodes alone, and the loss of one is made good by the next. A record is:
//
//	time       in grains, or the grains since the record before
//	marks      a bit if they have changed, and then cuts, faults, clamped and jumped
//	triples    position and rotation of each device: a width in 5 bits, and three differences of that width
//	curls      a bit if they have changed, and then 4 bits each
//	sightings  toward the authority only: a bit before each, who, the moment, and how far past their samples it was

import (
	"math/bits"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

const (
	kindSamples, kindReminder, kindVerdict = 0, 1, 2
	kindRenew, kindWatch                   = 1, 2

	maxBatch  = 8
	maxGrains = 1 << 45 // over a century, and sums of times still do not overflow
)

func begin(w *bitpack.Writer, kind uint64, placement int64) *bitpack.Writer {
	w.Reset()
	w.Bits(kind, 2)
	w.Uvarint(uint64(placement), 3)
	return w
}

func open(r *bitpack.Reader, data []byte) (kind uint64, placement int64) {
	r.Reset(data)
	return r.Bits(2), readUpTo(r, 3, maxPlacements)
}

func readUpTo(r *bitpack.Reader, order int, limit int64) int64 {
	v := r.Uvarint(order)
	if v > uint64(limit) {
		r.Fail(bitpack.ErrRange)
		return 0
	}
	return int64(v)
}

func writeTime(w *bitpack.Writer, d time.Duration, order int) { w.Uvarint(uint64(d/grain), order) }

func readTime(r *bitpack.Reader, order int) time.Duration {
	return time.Duration(readUpTo(r, order, maxGrains)) * grain
}

// timeOrder suits the first record's whole time, or the gap before a later one.
func timeOrder(i int) int {
	if i == 0 {
		return 24
	}
	return 7
}

// expected returns what the record after t, at a given time, is written against.
func (t track) expected(at time.Duration) (r record) {
	if len(t) == 0 {
		return r
	}
	r = *t.newest()
	gap := int64((at - r.at) / grain)
	for i := range r.sightings {
		r.sightings[i].moment += uint16(gap)
	}
	if len(t) == 1 {
		return r
	}
	a := &t[len(t)-2]
	if before := int64((r.at - a.at) / grain); gap <= 2*before && before < int64(time.Second/grain) {
		for i := range r.pos {
			for k := range 3 {
				r.pos[i][k] += int32(int64(r.pos[i][k]-a.pos[i][k]) * gap / before)
				r.rot[i][k] += int32(int64(r.rot[i][k]-a.rot[i][k]) * gap / before)
			}
		}
	}
	return r
}

func (t track) write(w *bitpack.Writer, withSightings bool) {
	w.Uvarint(uint64(len(t)), 2)
	var since time.Duration
	for n := range t {
		r, base := &t[n], t[:n].expected(t[n].at)
		writeTime(w, r.at-since, timeOrder(n))
		since = r.at
		r.writeMarks(w, &base)
		for i := range r.pos {
			if n == 0 && i > 0 {
				base.pos[i] = r.pos[0]
			}
			r.pos[i].write(w, base.pos[i])
			r.rot[i].write(w, base.rot[i])
		}
		r.writeCurls(w, &base)
		if withSightings {
			r.writeSightings(w, &base)
		}
	}
}

// read replaces the track with one of at most limit records. It is good only if the reader has no error.
func (t *track) read(in *bitpack.Reader, limit int, withSightings bool) {
	*t = (*t)[:0]
	var at time.Duration
	for n := range in.Count(2, limit) {
		at += readTime(in, timeOrder(n))
		if !t.accepts(at) || at > maxGrains*grain {
			in.Fail(bitpack.ErrRange)
			return
		}
		r := t.expected(at)
		r.at = at
		r.readMarks(in)
		for i := range r.pos {
			if n == 0 && i > 0 {
				r.pos[i] = r.pos[0]
			}
			r.pos[i].read(in, extent*perMetre)
			r.rot[i].read(in, rotSteps)
		}
		r.readCurls(in)
		if withSightings {
			r.readSightings(in)
		}
		*t = append(*t, r)
	}
}

func (t triple) write(w *bitpack.Writer, base triple) {
	var zigzag [3]uint32
	for k := range t {
		d := t[k] - base[k]
		zigzag[k] = uint32(d<<1 ^ d>>31)
	}
	width := bits.Len32(zigzag[0] | zigzag[1] | zigzag[2])
	w.Bits(uint64(width), 5)
	for _, z := range zigzag {
		w.Bits(uint64(z), width)
	}
}

func (t *triple) read(in *bitpack.Reader, limit int32) {
	width := int(in.Bits(5))
	for k := range t {
		z := int32(in.Bits(width))
		t[k] += z>>1 ^ -(z & 1)
		if t[k] < -limit || t[k] > limit {
			in.Fail(bitpack.ErrRange)
		}
	}
}

func (r *record) writeMarks(w *bitpack.Writer, base *record) {
	changed := r.cuts != base.cuts || r.faults != base.faults || r.clamped != base.clamped || r.jumped != base.jumped
	w.Bool(changed)
	if changed {
		w.Bits(uint64(r.cuts), cutBits)
		w.Bits(uint64(r.faults), faultBits)
		w.Bool(r.clamped)
		w.Bool(r.jumped)
	}
}

func (r *record) readMarks(in *bitpack.Reader) {
	if in.Bool() {
		r.cuts, r.faults, r.clamped, r.jumped = uint8(in.Bits(cutBits)), Faults(in.Bits(faultBits)), in.Bool(), in.Bool()
	}
}

func (r *record) writeCurls(w *bitpack.Writer, base *record) {
	w.Bool(r.curls != base.curls)
	if r.curls != base.curls {
		for i := range 10 {
			w.Bits(uint64(r.curls[i/5][i%5]), 4)
		}
	}
}

func (r *record) readCurls(in *bitpack.Reader) {
	if in.Bool() {
		for i := range 10 {
			r.curls[i/5][i%5] = uint8(in.Bits(4))
		}
	}
}

func (r *record) writeSightings(w *bitpack.Writer, base *record) {
	for i, s := range r.sightings {
		w.Bool(s.who != 0)
		if s.who == 0 {
			return
		}
		was := base.sightings[i]
		w.Bool(s.who == was.who)
		if s.who == was.who {
			w.Varint(int64(int16(s.moment-was.moment)), 1)
		} else {
			w.Uvarint(uint64(s.who), 3)
			w.Bits(uint64(s.moment), 16)
		}
		w.Bool(s.past > 0)
		if s.past > 0 {
			writeTime(w, s.past, 9)
		}
	}
}

func (r *record) readSightings(in *bitpack.Reader) {
	for i := range r.sightings {
		s := &r.sightings[i]
		if !in.Bool() {
			clear(r.sightings[i:])
			return
		}
		if in.Bool() {
			s.moment += uint16(in.Varint(1))
		} else {
			s.who, s.moment = riposte.PlayerID(in.Uvarint(3)), uint16(in.Bits(16))
		}
		s.past = 0
		if in.Bool() {
			s.past = readTime(in, 9)
		}
		if s.who == 0 {
			in.Fail(bitpack.ErrRange)
		}
	}
}

// verdict is what the authority made of a player's sample.
type verdict struct {
	at     time.Duration
	faults Faults
	moved  geom.Vec3
}

func (v verdict) write(w *bitpack.Writer) {
	writeTime(w, v.at, timeOrder(0))
	w.Bits(uint64(v.faults), faultBits)
	packPos(v.moved).write(w, triple{})
}

func readVerdict(in *bitpack.Reader) verdict {
	var moved triple
	at, faults := readTime(in, timeOrder(0)), Faults(in.Bits(faultBits))
	moved.read(in, extent*perMetre)
	return verdict{at, faults, moved.over(perMetre)}
}
