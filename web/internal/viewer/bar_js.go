package viewer

import (
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"syscall/js"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/browser/script"
)

//go:embed bar.html
var markup string

// How far the arrows skip, without Shift and with it.
const skipSeconds, leapSeconds = 5, 30

// A Bar lies under the game's page, and takes its keys before the game sees them.
type Bar struct {
	head   *Playhead
	root   js.Value // a shadow root, which the game's styles do not reach
	chosen choice
	menu   []choice // as listed
	next   []choice // scratch
	shown  reading
}

// A choice is a point of view.
type choice struct {
	id    riposte.PlayerID
	label string
}

// A reading is what the bar shows of the playhead.
type reading struct {
	tick, speed int
	paused      bool
}

// NewBar puts a bar in the page.
func NewBar(head *Playhead) *Bar {
	b := &Bar{head: head, root: mount(), shown: reading{tick: -1}}
	b.part("seek").Set("min", head.first)
	b.part("seek").Set("max", head.last)
	for _, speed := range speeds {
		b.part("speed").Call("add", js.Global().Get("Option").New(strconv.FormatFloat(speed, 'g', -1, 64)+"×"))
	}
	b.listen()
	return b
}

// mount shortens the page's body, so that the bar hides nothing of the game. Containment makes the body the frame of
// the game's fixed elements too.
func mount() (root js.Value) {
	window, document := js.Global(), js.Global().Get("document")
	host := document.Call("createElement", "div")
	host.Set("id", "riposte-replay")
	root = host.Call("attachShadow", map[string]any{"mode": "open"})
	root.Set("innerHTML", markup)
	document.Get("documentElement").Call("append", host)
	style := document.Get("body").Get("style")
	style.Set("height", "calc(100% - "+strconv.Itoa(root.Call("getElementById", "bar").Get("offsetHeight").Int())+"px)")
	style.Set("contain", "layout")
	window.Call("setTimeout", window.Get("dispatchEvent").Call("bind", window, window.Get("Event").New("resize")))
	return root
}

func (b *Bar) part(id string) js.Value { return b.root.Call("getElementById", id) }

func (b *Bar) listen() {
	on := func(id, event string, handle func(part js.Value)) {
		script.On(b.part(id), event, func(js.Value) { handle(b.part(id)) })
	}
	on("toggle", "click", func(js.Value) { b.head.toggle() })
	on("back", "click", func(js.Value) { b.head.skip(-skipSeconds) })
	on("forward", "click", func(js.Value) { b.head.skip(skipSeconds) })
	on("seek", "input", func(seek js.Value) { b.head.seek(seek.Get("valueAsNumber").Float()) })
	on("seek", "pointerdown", func(js.Value) { b.head.held = true })
	on("speed", "change", func(list js.Value) { b.head.setSpeed(list.Get("selectedIndex").Int()) })
	on("player", "change", func(list js.Value) { b.choose(list.Get("selectedIndex").Int()) })
	for _, event := range [...]string{"pointerup", "pointercancel"} {
		script.On(js.Global(), event, func(js.Value) { b.head.held = false })
	}
	js.Global().Call("addEventListener", "keydown", script.Callback(func(e js.Value) {
		shortcut := e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("altKey").Truthy()
		if !shortcut && b.press(e.Get("code").String(), e.Get("shiftKey").Truthy()) {
			e.Call("preventDefault")
			e.Call("stopImmediatePropagation")
		}
	}), map[string]any{"capture": true})
}

// press obeys a key, and reports whether it is one of the bar's.
func (b *Bar) press(code string, shift bool) bool {
	head, seconds := b.head, float64(skipSeconds)
	if shift {
		seconds = leapSeconds
	}
	switch code {
	case "Space":
		head.toggle()
	case "ArrowLeft":
		head.skip(-seconds)
	case "ArrowRight":
		head.skip(seconds)
	case "Comma", "Period":
		head.step(code == "Period")
	case "Home":
		head.seek(head.first)
	case "End":
		head.seek(head.last)
	case "ArrowUp":
		head.setSpeed(head.speed + 1)
	case "ArrowDown":
		head.setSpeed(head.speed - 1)
	case "BracketLeft":
		b.choose(b.place() - 1)
	case "BracketRight":
		b.choose(b.place() + 1)
	default:
		return false
	}
	return true
}

// Chosen returns whose view to show, or 0 for a spectator's.
func (b *Bar) Chosen() riposte.PlayerID { return b.chosen.id }

// place returns where the chosen view is in the menu.
func (b *Bar) place() int {
	return slices.IndexFunc(b.menu, func(c choice) bool { return c.id == b.chosen.id })
}

// choose goes round the menu.
func (b *Bar) choose(place int) {
	if n := len(b.menu); n > 0 {
		b.chosen = b.menu[(place+n)%n]
		b.part("player").Set("selectedIndex", b.place())
	}
}

// Show brings the bar up to date with the playhead, and with the players of that moment.
func (b *Bar) Show(players iter.Seq[riposte.Player]) {
	b.list(players)
	head := b.head
	now := reading{int(head.at), head.speed, head.paused}
	if now == b.shown {
		return
	}
	if now.speed != b.shown.speed { // or else it would undo a choice in an open list
		b.part("speed").Set("selectedIndex", now.speed)
	}
	b.shown = now
	b.part("seek").Set("value", now.tick)
	b.part("time").Set("textContent", head.clock(head.at)+" / "+head.clock(head.last))
	b.part("tick").Set("textContent", "tick "+strconv.Itoa(now.tick))
	if head.paused {
		b.part("toggle").Set("ariaLabel", "Play")
	} else {
		b.part("toggle").Set("ariaLabel", "Pause")
	}
}

// list keeps a chosen player who is not in the match at this moment, so that the view returns to them when they are.
func (b *Bar) list(players iter.Seq[riposte.Player]) {
	b.next = append(b.next[:0], choice{label: "Spectator"})
	present := b.chosen.id == 0
	for p := range players {
		b.next, present = append(b.next, choice{p.ID, p.Name}), present || p.ID == b.chosen.id
	}
	if !present {
		b.next = append(b.next, b.chosen)
	}
	list := b.part("player")
	if !slices.Equal(b.next, b.menu) {
		b.menu, b.next = b.next, b.menu
		list.Set("length", 0)
		for _, c := range b.menu {
			list.Call("add", js.Global().Get("Option").New(c.label))
		}
		list.Set("selectedIndex", b.place())
	}
}
