package page

import (
	"cmp"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/riposte-net/riposte/transport"
)

// serverKey returns the key that the link pins, or else the one in the page, if any.
func serverKey() (transport.PublicKey, error) {
	text := cmp.Or(param(params("hash"), "key"), setting("KEY"))
	if text == "" && !keyTag.IsNull() {
		text = keyTag.Get("content").String()
	}
	if text == "" {
		return transport.PublicKey{}, nil
	}
	key, err := transport.ParsePublicKey(text)
	if err != nil {
		return key, fmt.Errorf("the link's key is damaged, so ask for the link again: %w", err)
	}
	return key, nil
}

func linkedPassword() string { return cmp.Or(param(params("hash"), "password"), setting("PASSWORD")) }

// params parses the link's "search" or "hash".
func params(part string) js.Value {
	return window.Get("URLSearchParams").New(strings.TrimPrefix(window.Get("location").Get(part).String(), "#"))
}

func param(params js.Value, name string) string {
	if value := params.Call("get", name); value.Truthy() {
		return value.String()
	}
	return ""
}

// setSecret puts a value after the link's #, which browsers never send to a server, or with "" takes it away.
func setSecret(name, value string) {
	secrets := params("hash")
	secrets.Call("set", name, value)
	if value == "" {
		secrets.Call("delete", name)
	}
	rewrite("hash", secrets)
}

// setMatch makes the link lead to one of its lobby's matches, or with "" to a quick match.
func setMatch(id string) {
	query := params("search")
	query.Call("set", "match", id)
	if id == "" {
		query.Call("delete", "match")
	}
	query.Call("delete", "host")
	rewrite("search", query)
}

func rewrite(part string, params js.Value) {
	link := window.Get("URL").New(window.Get("location"))
	link.Set(part, params)
	window.Get("history").Call("replaceState", nil, "", link)
}
