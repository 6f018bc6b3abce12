package bitpack_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/geom"
)

func Example() {
	position := bitpack.Scale{Min: -512, Max: 512, Step: 1.0 / 8}
	var w bitpack.Writer
	w.Bool(true)
	w.Usual(100, 100, 0, 100)
	w.Vec2(geom.V2(12.3, -4), position)

	r := bitpack.NewReader(w.Bytes())
	fmt.Println(w.Len(), "bits:", r.Bool(), r.Usual(100, 0, 100), r.Vec2(position), r.Err())
	// Output: 30 bits: true 100 {12.25 -4} <nil>
}

// value writes something drawn at random, and returns a function that reads it and reports whether it is the same.
func value(t *rapid.T, w *bitpack.Writer) func(*bitpack.Reader) bool {
	u, order := rapid.Uint64().Draw(t, "u"), rapid.IntRange(0, 63).Draw(t, "order")
	lo := rapid.Int64().Draw(t, "lo")
	hi := rapid.Int64Min(lo).Draw(t, "hi")
	n := rapid.Int64Range(lo, hi).Draw(t, "n")
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 0:
		w.Bits(u, order+1)
		return func(r *bitpack.Reader) bool { return r.Bits(order+1) == u&(2<<order-1) }
	case 1:
		w.Int(n, lo, hi)
		return func(r *bitpack.Reader) bool { return r.Int(lo, hi) == n }
	case 2:
		w.Usual(n, lo, lo, hi)
		return func(r *bitpack.Reader) bool { return r.Usual(lo, lo, hi) == n }
	case 3:
		w.Uvarint(u, order)
		return func(r *bitpack.Reader) bool { return r.Uvarint(order) == u }
	case 4:
		w.Varint(n, order)
		return func(r *bitpack.Reader) bool { return r.Varint(order) == n }
	case 5:
		s := rapid.StringN(0, 20, 80).Draw(t, "s")
		w.String(s, 80)
		return func(r *bitpack.Reader) bool { return r.String(80) == s }
	case 6:
		x, scale := rapid.Float64Range(-0.3, 70).Draw(t, "x"), bitpack.Scale{Min: -0.3, Max: 70, Step: 0.1}
		w.Vec3(geom.V3(x, 0, 70), scale)
		return func(r *bitpack.Reader) bool {
			v := r.Vec3(scale)
			return math.Abs(v.X-x) <= 0.0501 && v.Y == 0 && v.Z == 70
		}
	default:
		w.Bool(u&1 == 1)
		return func(r *bitpack.Reader) bool { return r.Bool() == (u&1 == 1) }
	}
}

func TestWhatIsWrittenIsReadBackUnlessItIsCutShort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var first, w bitpack.Writer
		skip := rapid.IntRange(0, 64).Draw(t, "skip")
		first.Bits(math.MaxUint64, skip)
		checks := make([]func(*bitpack.Reader) bool, rapid.IntRange(1, 20).Draw(t, "count"))
		for i := range checks {
			checks[i] = value(t, &first)
			first.Bytes() // which must not disturb later writes
		}
		w.Splice(&first, skip, first.Len()-skip)

		r := bitpack.NewReader(w.Bytes())
		for i, same := range checks {
			if !same(r) || r.Err() != nil || first.Err() != nil {
				t.Fatalf("value %d came back different (errors: %v, %v)", i, first.Err(), r.Err())
			}
		}
		if data := w.Bytes(); len(data) > 0 {
			r.Reset(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")])
			for _, same := range checks {
				same(r)
			}
			if !errors.Is(r.Err(), bitpack.ErrShort) {
				t.Fatalf("cut data gave %v", r.Err())
			}
		}
	})
}

func TestValuesTakeTheStatedBits(t *testing.T) {
	for _, c := range []struct {
		bits  int
		write func(*bitpack.Writer)
	}{
		{1, func(w *bitpack.Writer) { w.Bool(true) }},
		{0, func(w *bitpack.Writer) { w.Int(5, 5, 5) }},
		{7, func(w *bitpack.Writer) { w.Int(0, -27, 100) }},
		{8, func(w *bitpack.Writer) { w.Int(0, -28, 100) }},
		{1, func(w *bitpack.Writer) { w.Usual(100, 100, 0, 100) }},
		{8, func(w *bitpack.Writer) { w.Usual(99, 100, 0, 100) }},
		{4, func(w *bitpack.Writer) { w.Uvarint(7, 3) }},
		{5, func(w *bitpack.Writer) { w.Uvarint(15, 3) }},
		{7, func(w *bitpack.Writer) { w.Uvarint(16, 3) }},
	} {
		var w bitpack.Writer
		c.write(&w)
		if w.Len() != c.bits {
			t.Errorf("%08b is %d bits, want %d", w.Bytes(), w.Len(), c.bits)
		}
	}
}

func TestWritingOutOfRangeIsAnError(t *testing.T) {
	unit := bitpack.Scale{Min: 0, Max: 1, Step: 0.5}
	for name, write := range map[string]func(*bitpack.Writer){
		"int":      func(w *bitpack.Writer) { w.Int(4, 0, 3) },
		"string":   func(w *bitpack.Writer) { w.String("four", 3) },
		"NaN":      func(w *bitpack.Writer) { w.Float(math.NaN(), unit) },
		"infinity": func(w *bitpack.Writer) { w.Float(math.Inf(1), unit) },
		"no step":  func(w *bitpack.Writer) { w.Float(0, bitpack.Scale{Max: 1}) },
	} {
		var w bitpack.Writer
		write(&w)
		if !errors.Is(w.Err(), bitpack.ErrRange) {
			t.Errorf("%s: got %v", name, w.Err())
		}
	}
}

func FuzzReaderStaysInRange(f *testing.F) {
	f.Add([]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}, uint8(3))
	f.Add(make([]byte, 40), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, order uint8) {
		for r := bitpack.NewReader(data); r.Err() == nil; {
			r.Varint(int(order % 64))
			n, count, s := r.Int(-5, 5), r.Count(1, 9), r.String(1<<(order%31))
			x := r.Float(bitpack.Scale{Min: 1, Max: 2, Step: 0.25})
			if n < -5 || n > 5 || count > 9 || len(s) > len(data) || x < 1 || x > 2 {
				t.Fatalf("read %d, %d, %q and %g", n, count, s, x)
			}
		}
	})
}
