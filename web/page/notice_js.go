package page

import (
	"errors"
	"syscall/js"

	"github.com/riposte-net/riposte/transport"
)

// A notice is the text over the canvas.
type notice struct {
	text string
	set  bool
}

// show shows text, never as markup, or with "" uncovers the canvas.
func (n *notice) show(text string) {
	if n.set && text == n.text {
		return
	}
	n.text, n.set = text, true
	element("status").Set("textContent", text)
	element("notice").Set("hidden", text == "")
}

// showEnd shows why the player is out of the match, and offers another try.
func (n *notice) showEnd(err error) {
	n.show(err.Error())
	form, password := element("retry"), element("password")
	form.Set("hidden", false)
	if errors.Is(err, transport.ErrPassword) {
		password.Set("hidden", false)
		password.Call("focus")
	}
	on(form, "submit", func(event js.Value) {
		event.Call("preventDefault")
		if typed := password.Get("value").String(); typed != "" {
			setSecret("password", typed)
		}
		window.Get("location").Call("reload")
	})
}
