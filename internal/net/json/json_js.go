package json

import (
	"encoding/base64"
	"reflect"
	"strings"
	"syscall/js"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/transport"
)

// A textual is a type with a text form.
type textual interface {
	String() string
	Parse(text string) error
}

// Marshal returns what v points to as JSON.
func Marshal(v any) []byte {
	return []byte(js.Global().Get("JSON").Call("stringify", export(reflect.ValueOf(v).Elem())).String())
}

// Unmarshal reads JSON into what v points to.
func Unmarshal(data []byte, v any) error {
	return script.Try(func() { fill(reflect.ValueOf(v).Elem(), js.Global().Get("JSON").Call("parse", string(data))) })
}

// eachField visits a struct's fields, and those of the structs that it embeds, with their names in JSON.
func eachField(v reflect.Value, visit func(name string, field reflect.Value)) {
	for i := range v.NumField() {
		declared := v.Type().Field(i)
		if declared.Anonymous {
			eachField(v.Field(i), visit)
			continue
		}
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		visit(name, v.Field(i))
	}
}

func export(v reflect.Value) any {
	switch value := v.Addr().Interface().(type) {
	case *[]byte:
		return base64.StdEncoding.EncodeToString(*value)
	case *transport.PublicKey:
		return value.String()
	case textual:
		return value.String()
	}
	switch v.Kind() {
	case reflect.String:
		return v.String()
	case reflect.Bool, reflect.Int, reflect.Int64, reflect.Uint64:
		return v.Interface()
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
	eachField(v, func(name string, field reflect.Value) {
		if !field.IsZero() {
			object[name] = export(field)
		}
	})
	return object
}

// fill panics on a value of the wrong type.
func fill(v reflect.Value, from js.Value) {
	if !from.Truthy() {
		return
	}
	var err error
	switch to := v.Addr().Interface().(type) {
	case *bool:
		*to = from.Bool()
	case *int, *int64:
		v.SetInt(int64(from.Float()))
	case *uint64:
		*to = uint64(from.Float())
	case *[]byte:
		*to, err = base64.StdEncoding.DecodeString(from.String())
	case textual:
		err = to.Parse(from.String())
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
	case reflect.String:
		if from.Type() != js.TypeString {
			panic("not a string")
		}
		v.SetString(from.String())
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
		eachField(v, func(name string, field reflect.Value) { fill(field, from.Get(name)) })
	}
}
