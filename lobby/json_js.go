package lobby

import (
	"encoding/base64"
	"reflect"
	"strings"
	"syscall/js"

	"github.com/riposte-net/riposte/transport"
)

// The browser has JSON already, and encoding/json would add more to the download than the rest of this package. These
// functions carry a Message to and from the browser's objects as encoding/json would, but leave out every zero field.
// They name each type that has a text form: a call through encoding.TextUnmarshaler would link every parser there is.

func stringify(m *Message) js.Value {
	return js.Global().Get("JSON").Call("stringify", export(reflect.ValueOf(m)))
}

func parse(text js.Value) (m *Message, err error) {
	defer catch(&err)
	m = new(Message)
	fill(reflect.ValueOf(m).Elem(), js.Global().Get("JSON").Call("parse", text))
	return m, nil
}

func jsonName(v reflect.Value, field int) string {
	name, _, _ := strings.Cut(v.Type().Field(field).Tag.Get("json"), ",")
	return name
}

func export(v reflect.Value) any {
	switch value := v.Interface().(type) {
	case string, bool, int, int64, uint64:
		return value
	case []byte:
		return base64.StdEncoding.EncodeToString(value)
	case Key:
		return value.String()
	case Peer:
		return value.String()
	case transport.PublicKey:
		return value.String()
	}
	switch v.Kind() {
	case reflect.Pointer:
		return export(v.Elem())
	case reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = export(v.Index(i))
		}
		return list
	}
	object := map[string]any{}
	for i := range v.NumField() {
		if !v.Field(i).IsZero() {
			object[jsonName(v, i)] = export(v.Field(i))
		}
	}
	return object
}

// fill panics on a value of the wrong type.
func fill(v reflect.Value, from js.Value) {
	if !from.Truthy() {
		return
	}
	var err error
	switch to := v.Addr().Interface().(type) {
	case *string:
		*to = from.String()
	case *bool:
		*to = from.Bool()
	case *int, *int64:
		v.SetInt(int64(from.Float()))
	case *uint64:
		*to = uint64(from.Float())
	case *[]byte:
		*to, err = base64.StdEncoding.DecodeString(from.String())
	case *Key:
		err = to.UnmarshalText([]byte(from.String()))
	case *Peer:
		err = to.UnmarshalText([]byte(from.String()))
	case *transport.PublicKey:
		err = to.UnmarshalText([]byte(from.String()))
	default:
		fillParts(v, from)
	}
	if err != nil {
		panic(err)
	}
}

func fillParts(v reflect.Value, from js.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), from)
	case reflect.Slice:
		if !from.InstanceOf(js.Global().Get("Array")) {
			panic("not a list")
		}
		n := from.Length()
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(v.Index(i), from.Index(i))
		}
	default:
		for i := range v.NumField() {
			fill(v.Field(i), from.Get(jsonName(v, i)))
		}
	}
}
