package shape

import (
	"encoding/binary"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/engine/inspect"
)

var little = binary.LittleEndian

// The bytes that lead what a part holds.
const (
	noMore byte = iota
	aRow
	aGoneRow
)

// A Writer makes the bytes for a page. It allocates only to grow.
type Writer struct {
	Bytes []byte

	part  *Shape         // the one that is being visited
	level unsafe.Pointer // the last one written
}

// Write appends a value of the shape's type, which must be addressable if it holds a world.
func (w *Writer) Write(s *Shape, v reflect.Value) {
	switch s.kind {
	case number:
		w.Bytes = little.AppendUint64(w.Bytes, math.Float64bits(s.toNumber(v)))
	case bigint:
		w.Bytes = little.AppendUint64(w.Bytes, v.Uint())
	case boolean:
		w.flag(v.Bool())
	case text:
		w.Bytes = append(little.AppendUint32(w.Bytes, uint32(v.Len())), v.String()...)
	case blob:
		w.Bytes = append(little.AppendUint32(w.Bytes, uint32(v.Len())), v.Bytes()...)
	case list:
		w.Bytes = little.AppendUint32(w.Bytes, uint32(v.Len()))
		for i := range v.Len() {
			w.Write(s.elem, v.Index(i))
		}
	case optional:
		if w.flag(!v.IsNil()) {
			w.Write(s.elem, v.Elem())
		}
	case object:
		for _, f := range s.fields {
			w.Write(f.Shape, v.Field(f.index))
		}
	case part:
		w.part = s
		s.part.Visit(v.Addr().Interface(), (*visitor)(w))
		if k := s.part.Kind; k != inspect.Value && k != inspect.Level {
			w.Bytes = append(w.Bytes, noMore)
		}
	}
}

func (w *Writer) flag(set bool) bool {
	w.Bytes = append(w.Bytes, 0)
	if set {
		w.Bytes[len(w.Bytes)-1] = 1
	}
	return set
}

func (s *Shape) toNumber(v reflect.Value) float64 {
	switch {
	case v.CanFloat():
		return v.Float()
	case v.CanUint():
		return float64(v.Uint())
	case s.goType == durationType:
		return float64(v.Int()) / float64(time.Millisecond)
	}
	return float64(v.Int())
}

// A visitor writes the rows of the Writer's present part.
type visitor Writer

func (v *visitor) Row(id uint64, owner uint32, row reflect.Value) {
	w := (*Writer)(v)
	switch w.part.part.Kind {
	case inspect.Level:
		level := row.Addr().UnsafePointer()
		if !w.flag(level != w.level) {
			return
		}
		w.level = level
	case inspect.Table:
		w.Bytes = little.AppendUint32(little.AppendUint64(append(w.Bytes, aRow), id), owner)
	case inspect.PerPlayer, inspect.Events:
		w.Bytes = little.AppendUint32(append(w.Bytes, aRow+byte(id)), owner)
	}
	w.Write(w.part.elem, row)
}

func (v *visitor) Gone(id uint64, destroyed bool) {
	v.Bytes = little.AppendUint64(append(v.Bytes, aGoneRow), id)
	(*Writer)(v).flag(destroyed)
}
