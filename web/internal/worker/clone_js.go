package worker

import (
	"reflect"
	"strconv"
	"syscall/js"

	"github.com/riposte-net/riposte/transport"
)

var uint8Array = js.Global().Get("Uint8Array")

// export turns plain data into what postMessage can copy. A struct is the list of its fields, since both ends are built
// from one source, and an integer is text, since a JavaScript number has only 53 bits.
func export(v reflect.Value) any {
	if key, ok := v.Interface().(transport.Key); ok {
		text, _ := key.MarshalText() // never fails
		return string(text)
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return toArray([]byte(v.String())) // a string of JavaScript's would not keep bytes that are not UTF-8
	case kind == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case kind == reflect.Slice && v.IsNil():
		return nil
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return toArray(v.Bytes())
	}
	n, part := parts(v)
	list := make([]any, n)
	for i := range list {
		list[i] = export(part(i))
	}
	return list
}

// fill sets a zero value from what export made.
func fill(v reflect.Value, from js.Value) {
	if key, ok := v.Addr().Interface().(*transport.Key); ok {
		_ = key.UnmarshalText([]byte(from.String())) // export wrote it
		return
	}
	switch kind := v.Kind(); {
	case from.IsNull():
	case kind == reflect.String:
		v.SetString(string(fromArray(nil, from)))
	case kind == reflect.Bool:
		v.SetBool(from.Bool())
	case v.CanInt():
		n, _ := strconv.ParseInt(from.String(), 10, 64)
		v.SetInt(n)
	case v.CanUint():
		n, _ := strconv.ParseUint(from.String(), 10, 64)
		v.SetUint(n)
	case from.InstanceOf(uint8Array):
		v.SetBytes(fromArray(nil, from))
	default:
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), from.Length(), from.Length()))
		}
		n, part := parts(v)
		for i := range n {
			fill(part(i), from.Index(i))
		}
	}
}

func parts(v reflect.Value) (n int, part func(int) reflect.Value) {
	if v.Kind() == reflect.Struct {
		return v.NumField(), v.Field
	}
	return v.Len(), v.Index
}

func toArray(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// fromArray copies an array over the contents of a buffer.
func fromArray(buffer []byte, array js.Value) []byte {
	buffer = append(buffer[:0], make([]byte, array.Length())...)
	js.CopyBytesToGo(buffer, array)
	return buffer
}
