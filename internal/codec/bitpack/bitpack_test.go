package bitpack_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

func Example() {
	var w bitpack.Writer
	w.Bool(true)
	w.Int(80, 0, 100)

	r := bitpack.NewReader(w.Bytes())
	fmt.Println(w.Len(), "bits:", r.Bool(), r.Int(0, 100), r.Err())
	// Output: 8 bits: true 80 <nil>
}

// value writes something drawn at random, and returns a function that reads it and reports whether it is the same.
func value(t *rapid.T, w *bitpack.Writer) func(*bitpack.Reader) bool {
	u, order := rapid.Uint64().Draw(t, "u"), rapid.IntRange(0, 63).Draw(t, "order")
	lo := rapid.Int64().Draw(t, "lo")
	hi := rapid.Int64Min(lo).Draw(t, "hi")
	n := rapid.Int64Range(lo, hi).Draw(t, "n")
	switch rapid.IntRange(0, 5).Draw(t, "kind") {
	case 0:
		w.Bits(u, order+1)
		return func(r *bitpack.Reader) bool { return r.Bits(order+1) == u&(2<<order-1) }
	case 1:
		w.Int(n, lo, hi)
		return func(r *bitpack.Reader) bool { return r.Int(lo, hi) == n }
	case 2:
		w.Uvarint(u, order)
		return func(r *bitpack.Reader) bool { return r.Uvarint(order) == u }
	case 3:
		w.Varint(n, order)
		return func(r *bitpack.Reader) bool { return r.Varint(order) == n }
	case 4:
		s := rapid.StringN(0, 20, 80).Draw(t, "s")
		w.String(s, 80)
		return func(r *bitpack.Reader) bool { return r.String(80) == s }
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
	for name, write := range map[string]func(*bitpack.Writer){
		"int":    func(w *bitpack.Writer) { w.Int(4, 0, 3) },
		"string": func(w *bitpack.Writer) { w.String("four", 3) },
	} {
		var w bitpack.Writer
		write(&w)
		if !errors.Is(w.Err(), bitpack.ErrRange) {
			t.Errorf("%s: got %v", name, w.Err())
		}
	}
}

func TestScaleNeedsAStepAndANumberOnIt(t *testing.T) {
	if lo, hi, err := (bitpack.Scale{Min: -0.3, Max: 0.3, Step: 0.1}).Steps(); lo != -3 || hi != 3 || err != nil {
		t.Errorf("got steps %d to %d: %v", lo, hi, err)
	}
	for _, scale := range []bitpack.Scale{{Max: 1}, {Min: 0.1, Max: 0.2, Step: 1}, {Max: math.Inf(1), Step: 1}} {
		if _, _, err := scale.Steps(); !errors.Is(err, bitpack.ErrRange) {
			t.Errorf("%v: got %v", scale, err)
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
			if n < -5 || n > 5 || count > 9 || len(s) > len(data) {
				t.Fatalf("read %d, %d and %q", n, count, s)
			}
		}
	})
}
