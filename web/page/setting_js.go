package page

import (
	"cmp"
	"strings"
	"syscall"
	"syscall/js"
)

// keyTag holds the server's key in package web's own page. In another's page it is null, and the program is told what
// it needs through its environment, by the bridge's runtime.
var keyTag = func() js.Value {
	if InWorker {
		return js.Null()
	}
	return document.Call("querySelector", `meta[name="riposte-key"]`)
}()

// tagOf returns what package web has written into a page, or "".
func tagOf(page js.Value, name string) string {
	if tag := page.Call("querySelector", `meta[name="riposte-`+name+`"]`); tag.Truthy() {
		return tag.Get("content").String()
	}
	return ""
}

func setting(name string) string {
	value, _ := syscall.Getenv("RIPOSTE_" + name)
	return value
}

// route returns the address of one of the server's routes.
func route(relative string) string {
	given, _ := givenLink() // the page ends if it is wrong
	if given.URL != "" && !strings.HasSuffix(given.URL, ".html") {
		given.URL += "/"
	}
	server := cmp.Or(tagOf(document, "server"), given.URL, window.Get("location").Get("href").String())
	return window.Get("URL").New(relative, server).Get("href").String()
}
