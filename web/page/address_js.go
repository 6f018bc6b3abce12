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
	if text == "" && keyTag.IsNull() {
		return transport.PublicKey{}, nil
	} else if text == "" {
		text = keyTag.Get("content").String()
	}
	key, err := transport.ParsePublicKey(text)
	if err != nil {
		return key, fmt.Errorf("the link's key is damaged, so ask for the link again: %w", err)
	}
	return key, nil
}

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

// setSecret puts a value after the link's #, which browsers never send to a server.
func setSecret(name, value string) {
	secrets := params("hash")
	secrets.Call("set", name, value)
	window.Get("history").Call("replaceState", nil, "", "#"+secrets.Call("toString").String())
}
