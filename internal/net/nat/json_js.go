package nat

import (
	"syscall/js"

	"github.com/riposte-net/riposte/internal/script"
)

// The browser has JSON already, and encoding/json would add more to the download than the rest of this package.

func (s *signal) texts() map[string]*string {
	return map[string]*string{
		"from": &s.From, "ufrag": &s.Ufrag, "pwd": &s.Pwd, "offer": &s.Offer, "answer": &s.Answer, "refusal": &s.Refusal,
	}
}

func (s signal) encode() []byte {
	candidates := make([]any, len(s.Candidates))
	for i, line := range s.Candidates {
		candidates[i] = line
	}
	object := map[string]any{"call": s.Call, "candidates": candidates}
	for name, text := range s.texts() {
		if *text != "" {
			object[name] = *text
		}
	}
	return []byte(js.Global().Get("JSON").Call("stringify", object).String())
}

// parse leaves out a field of the wrong type, but for the call's number.
func (s *signal) parse(message []byte) error {
	return script.Try(func() {
		object := js.Global().Get("JSON").Call("parse", string(message))
		s.Call = int64(object.Get("call").Float())
		for name, text := range s.texts() {
			if value := object.Get(name); value.Type() == js.TypeString {
				*text = value.String()
			}
		}
		if list := object.Get("candidates"); list.InstanceOf(js.Global().Get("Array")) {
			for i := range list.Length() {
				s.Candidates = append(s.Candidates, list.Index(i).String())
			}
		}
	})
}
