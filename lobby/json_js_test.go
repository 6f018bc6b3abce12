package lobby

import (
	"encoding/json"
	"reflect"
	"testing"

	browser "github.com/riposte-net/riposte/internal/net/json"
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
	want, sent := new(message), new(message)
	populate(reflect.ValueOf(want).Elem())
	want.Peer.Tab = 1<<64 - 1
	if err := json.Unmarshal(browser.Marshal(want), sent); err != nil || !reflect.DeepEqual(sent, want) {
		t.Errorf("sent %+v, %v", sent, err)
	}
	text, _ := json.Marshal(want)
	received := new(message)
	if err := browser.Unmarshal(text, received); err != nil || !reflect.DeepEqual(received, want) {
		t.Errorf("received %+v, %v", received, err)
	}
}

func TestMalformedMessagesAreErrors(t *testing.T) {
	for _, text := range []string{
		`{`, `7`, `{"id":"one"}`, `{"grant":"?"}`, `{"peer":"ann"}`, `{"match":3}`, `{"op":1}`,
		`{"ice":{"length":1e12}}`,
	} {
		m := new(message)
		if browser.Unmarshal([]byte(text), m) == nil {
			t.Errorf("%s is %+v", text, m)
		}
	}
}
