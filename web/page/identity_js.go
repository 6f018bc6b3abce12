package page

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"strconv"

	"github.com/riposte-net/riposte/transport"
)

// A Visitor is who has come to the page, as far as its link and the browser's storage tell.
type Visitor struct {
	// Name is the one that this tab played under, or else the link's ?name=, or else the last that this browser used.
	Name string
	// Spectator is set if this tab was watching, or else if the link has ?watch.
	Spectator bool
	// Returning is set if this tab was in the match until it was reloaded. Joining again takes its seat back.
	Returning bool
	// Linked is set if the link has ?name= or ?watch, so that a start screen has nothing to ask.
	Linked bool
}

// An identity is what a seat belongs to: the browser's key, and the tab's number.
type identity struct {
	Visitor
	key     transport.Key
	keyKept bool // whether the next page will have the same key
	tab     uint64
}

func loadIdentity() (id identity, err error) {
	link := params("search")
	name, watch := param(link, "name"), link.Call("has", "watch").Bool()
	id.Visitor = Visitor{Name: cmp.Or(name, browserStorage.get("name")), Spectator: watch, Linked: name != "" || watch}
	id.takeTab()
	kept := browserStorage.get("key")
	id.keyKept = kept != "" && id.key.UnmarshalText([]byte(kept)) == nil
	if id.keyKept {
		return id, nil
	}
	id.key, err = transport.NewKey(nil)
	if err != nil {
		return id, err
	}
	text, err := id.key.MarshalText()
	id.keyKept = err == nil && browserStorage.set("key", string(text))
	return id, err
}

// takeTab takes the tab's record out of storage for as long as the page runs. A duplicate of the tab gets a copy of
// that storage, and must be another player.
func (id *identity) takeTab() {
	record := window.Get("URLSearchParams").New(tabStorage.get("tab"))
	tabStorage.remove("tab")
	id.tab, _ = strconv.ParseUint(param(record, "number"), 10, 64)
	if id.tab == 0 {
		id.tab = newTab()
	}
	// A new link in the same tab says afresh who is coming.
	if param(record, "joined") == "true" && param(record, "query") == query() {
		id.Name, id.Spectator, id.Returning = param(record, "name"), param(record, "spectator") == "true", true
	}
}

func newTab() uint64 {
	var random [8]byte
	rand.Read(random[:])
	return binary.LittleEndian.Uint64(random[:])
}

// putTab leaves the tab's record for its next page, and reports whether that page will be the same player.
func (id *identity) putTab(joined bool) bool {
	record := window.Get("URLSearchParams").New(map[string]any{
		"number": strconv.FormatUint(id.tab, 10),
		"joined": joined, "query": query(), "name": id.Name, "spectator": id.Spectator,
	})
	return tabStorage.set("tab", record.Call("toString").String()) && id.keyKept
}

func query() string { return window.Get("location").Get("search").String() }
