package page

import "syscall/js"

// A storage is one of the browser's two, by its name in window. A browser may refuse it, and then it holds nothing.
type storage string

const (
	browserStorage storage = "localStorage"
	tabStorage     storage = "sessionStorage"
)

// open throws if the storage is blocked. That must happen in a Call: an exception in a Get ends the program.
func (s storage) open() js.Value { return window.Get("Reflect").Call("get", window, string(s)) }

func (s storage) get(item string) (value string) {
	_ = try(func() {
		if stored := s.open().Call("getItem", "riposte."+item); stored.Truthy() {
			value = stored.String()
		}
	})
	return value
}

func (s storage) set(item, value string) (kept bool) {
	return try(func() { s.open().Call("setItem", "riposte."+item, value) }) == nil
}

func (s storage) remove(item string) {
	_ = try(func() { s.open().Call("removeItem", "riposte."+item) })
}
