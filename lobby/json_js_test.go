package lobby

import (
	"encoding/json"
	"reflect"
	"syscall/js"
	"testing"
)

// populate gives every field a value, so that one of a new type cannot slip past the test.
func populate(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populate(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			populate(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			populate(v.Index(i))
		}
	case reflect.String:
		v.SetString(`"<é😀>"`)
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(int64(1<<52 + 251)).Convert(v.Type()))
	}
}

func TestBrowsersJSONAgreesWithGos(t *testing.T) {
	want, sent := new(Message), new(Message)
	populate(reflect.ValueOf(want).Elem())
	want.Peer.Tab = 1<<64 - 1
	if err := json.Unmarshal([]byte(stringify(want).String()), sent); err != nil || !reflect.DeepEqual(sent, want) {
		t.Errorf("sent %+v, %v", sent, err)
	}
	text, _ := json.Marshal(want)
	if received, err := parse(js.ValueOf(string(text))); err != nil || !reflect.DeepEqual(received, want) {
		t.Errorf("received %+v, %v", received, err)
	}
}

func TestMalformedMessagesAreErrors(t *testing.T) {
	for _, text := range []string{
		`{`, `7`, `{"id":"one"}`, `{"grant":"?"}`, `{"peer":"ann"}`, `{"match":3}`, `{"ice":{"length":1e12}}`,
	} {
		if m, err := parse(js.ValueOf(text)); err == nil {
			t.Errorf("%s is %+v", text, m)
		}
	}
}
