package page

import (
	"fmt"
	"strings"
	"syscall/js"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

// storedKey names the player's key in the browser's storage.
const storedKey = "riposte.key"

// clientConfig says who joins whom, from the link, the page and the browser's storage.
func clientConfig() (riposte.ClientConfig, error) {
	config := riposte.ClientConfig{
		Server:   serverAddr,
		Key:      playerKey(),
		Name:     param(params("search"), "name"),
		Password: param(params("hash"), "password"),
		Report:   func(err error) { window.Get("console").Call("error", err.Error()) },
	}
	key := param(params("hash"), "key")
	if key == "" {
		key = document.Call("querySelector", `meta[name="riposte-key"]`).Get("content").String()
	}
	var err error
	if config.ServerKey, err = transport.ParsePublicKey(key); err != nil {
		return config, fmt.Errorf("the link's key is damaged, so ask for the link again: %w", err)
	}
	return config, nil
}

// playerKey returns the key of earlier visits, or stores a new one. Without storage a key lasts for one visit.
func playerKey() (key transport.Key) {
	_ = try(func() {
		storage := window.Get("localStorage")
		stored := storage.Call("getItem", storedKey)
		if stored.Truthy() && key.UnmarshalText([]byte(stored.String())) == nil {
			return
		}
		var err error
		if key, err = transport.NewKey(nil); err != nil {
			return
		}
		if text, err := key.MarshalText(); err == nil {
			storage.Call("setItem", storedKey, string(text))
		}
	})
	return key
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
