package page

import (
	"errors"
	"syscall/js"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// A notice is the text over the canvas. Another's page has none.
type notice struct {
	text       string
	set, final bool
}

// show shows text, never as markup, or with "" uncovers the canvas.
func (n *notice) show(text string) {
	if keyTag.IsNull() || n.final || n.set && text == n.text {
		return
	}
	n.text, n.set = text, true
	element("status").Set("textContent", text)
	element("notice").Set("hidden", text == "")
}

// showEnd shows why the player is out of the match, and offers another try. It calls answered if a password is typed.
func (n *notice) showEnd(err error, answered func()) {
	n.show(err.Error())
	if n.final = true; keyTag.IsNull() {
		return
	}
	form, password := element("retry"), element("password")
	form.Set("hidden", false)
	if errors.Is(err, transport.ErrPassword) || errors.Is(err, lobby.ErrPassword) {
		password.Set("hidden", false)
		password.Call("focus")
	}
	on(form, "submit", func(event js.Value) {
		event.Call("preventDefault")
		if typed := password.Get("value").String(); typed != "" {
			setSecret("password", typed)
			answered()
		}
		window.Get("location").Call("reload")
	})
}

// asking reports whether the keys belong to the notice's form.
func asking() bool { return !element("retry").Get("hidden").Bool() }
