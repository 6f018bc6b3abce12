package shape

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
)

var errShort = errors.New("the bytes end too soon")

// A Reader takes values from a page's bytes.
type Reader struct {
	Bytes []byte // what is left
}

// Read sets all that crosses of v, and reuses its slices and pointers. An error names the field.
func (r *Reader) Read(s *Shape, v reflect.Value) error {
	switch s.kind {
	case object:
		for _, f := range s.fields {
			if err := r.Read(f.Shape, v.Field(f.index)); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
		return nil
	case number, bigint:
		return r.readNumber(s, v)
	case boolean, optional:
		return r.readFlagged(s, v)
	case text, blob, list:
		return r.readCounted(s, v)
	}
	return fmt.Errorf("a page cannot set a %s", s.part.Kind)
}

func (r *Reader) take(n int) (data []byte, err error) {
	if len(r.Bytes) < n {
		return nil, errShort
	}
	data, r.Bytes = r.Bytes[:n], r.Bytes[n:]
	return data, nil
}

func (r *Reader) readNumber(s *Shape, v reflect.Value) error {
	data, err := r.take(8)
	if err != nil {
		return err
	}
	bits := little.Uint64(data)
	x := math.Float64frombits(bits)
	if s.goType == durationType {
		x = math.Round(x * float64(time.Millisecond))
	}
	switch whole := x == math.Trunc(x) && math.Abs(x) < 1<<63; {
	case s.kind == bigint:
		v.SetUint(bits)
	case v.CanFloat():
		v.SetFloat(x)
	case whole && v.CanInt() && !v.OverflowInt(int64(x)):
		v.SetInt(int64(x))
	case whole && v.CanUint() && x >= 0 && !v.OverflowUint(uint64(x)):
		v.SetUint(uint64(x))
	default:
		return fmt.Errorf("%v does not fit in Go's %s", x, v.Kind())
	}
	return nil
}

func (r *Reader) readFlagged(s *Shape, v reflect.Value) error {
	data, err := r.take(1)
	switch {
	case err != nil:
		return err
	case s.kind == boolean:
		v.SetBool(data[0] != 0)
		return nil
	case data[0] == 0:
		v.SetZero()
		return nil
	case v.IsNil():
		v.Set(reflect.New(s.elem.goType))
	}
	return r.Read(s.elem, v.Elem())
}

func (r *Reader) readCounted(s *Shape, v reflect.Value) error {
	data, err := r.take(4)
	if err != nil {
		return err
	}
	if uint64(little.Uint32(data)) > uint64(len(r.Bytes)) {
		return errShort
	}
	n := int(little.Uint32(data))
	if s.kind == list {
		return r.readList(s, v, n)
	}
	data, r.Bytes = r.Bytes[:n], r.Bytes[n:]
	if s.kind == blob {
		v.SetBytes(append(v.Bytes()[:0], data...))
	} else if v.String() != string(data) {
		v.SetString(string(data))
	}
	return nil
}

func (r *Reader) readList(s *Shape, v reflect.Value, n int) error {
	switch {
	case v.Kind() == reflect.Slice:
		v.SetLen(0)
		v.Grow(n)
		v.SetLen(n)
	case n > v.Len():
		return fmt.Errorf("%d elements do not fit in an array of %d", n, v.Len())
	default:
		v.SetZero()
	}
	for i := range n {
		if err := r.Read(s.elem, v.Index(i)); err != nil {
			return fmt.Errorf("element %d: %w", i, err)
		}
	}
	return nil
}
