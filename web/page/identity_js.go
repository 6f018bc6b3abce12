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

// An identity is what a seat belongs to: the browser's key for this game, and the tab's number.
type identity struct {
	Visitor
	tab uint64

	loaded  chan struct{} // closed once the fields below are set
	key     transport.Key
	keyKept bool // whether the next page will have the same key
}

// load does not wait for the key. It calls wake when that has come, and whenever it has answered a handshake.
func (id *identity) load(game string, wake func()) {
	link := params("search")
	name, watch := param(link, "name"), link.Call("has", "watch").Bool()
	id.Visitor = Visitor{Name: cmp.Or(name, browserStorage.get("name")), Spectator: watch, Linked: name != "" || watch}
	id.takeTab()
	id.loaded = make(chan struct{})
	go func() {
		id.key, id.keyKept = loadKey(game, wake)
		close(id.loaded)
		wake()
	}()
}

func (id *identity) hasKey() bool { return id.key != transport.Key{} }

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
