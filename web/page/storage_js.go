package page

// A storage is one of the browser's two, by its name in window. A browser may refuse it, and then it holds nothing.
type storage string

const (
	browserStorage storage = "localStorage"
	tabStorage     storage = "sessionStorage"
)

func (s storage) get(item string) (value string) {
	_ = try(func() {
		if stored := window.Get(string(s)).Call("getItem", "riposte."+item); stored.Truthy() {
			value = stored.String()
		}
	})
	return value
}

func (s storage) set(item, value string) (kept bool) {
	return try(func() { window.Get(string(s)).Call("setItem", "riposte."+item, value) }) == nil
}

func (s storage) remove(item string) {
	_ = try(func() { window.Get(string(s)).Call("removeItem", "riposte."+item) })
}
