package page

import (
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
)

// idleInterval is how often the connection is served while the browser draws no frames.
const idleInterval = 200 * time.Millisecond

// A Match is the page's place in the match that served it.
type Match[W, I any] struct {
	game   *riposte.Game[W, I]
	link   *link
	client *play.Client[W, I] // nil until a carrier opens
	config riposte.ClientConfig
	notice notice
	err    error // why the player is out

	served  time.Time        // when the client last ran
	view    *riposte.View[W] // the last one drawn, while it is valid
	started float64          // the first drawn frame, in milliseconds since the page began to load
	probe   func(*riposte.View[W]) map[string]any
}

// Join starts to connect. The page shows how that goes, and later why the player is refused or dropped.
func Join[W, I any](game *riposte.Game[W, I]) *Match[W, I] {
	m := &Match[W, I]{game: game}
	m.notice.show("Connecting…")
	// A hidden tab gets no frames, and in the end one timer a minute, but its packets still come.
	m.link = dial(m.keepAlive)
	window.Call("setInterval", callback(func(js.Value) { m.keepAlive() }), idleInterval.Milliseconds())
	on(window, "pagehide", func(js.Value) { m.end(errLost) })
	window.Set("riposte", map[string]any{"probe": js.FuncOf(func(js.Value, []js.Value) any { return m.report() })})
	var err error
	if m.config, err = clientConfig(); err != nil {
		m.end(err)
	}
	return m
}

// Run calls input and then draw for each of the browser's frames, leaving draw out while there is no world to show.
// It never returns.
func (m *Match[W, I]) Run(input func() I, draw func(*riposte.View[W])) {
	canvas := Canvas()
	var frame js.Func
	frame = callback(func(js.Value) {
		if m.err != nil {
			return
		}
		window.Call("requestAnimationFrame", frame)
		fit(canvas)
		if m.advance(input()); m.view != nil {
			draw(m.view)
			if m.started == 0 {
				m.started = window.Get("performance").Call("now").Float()
			}
		}
		frames++
	})
	window.Call("requestAnimationFrame", frame)
	select {}
}

func (m *Match[W, I]) advance(in I) {
	if !m.ready() {
		return
	}
	var err error
	m.served = time.Now()
	switch m.view, err = m.client.Frame(in); {
	case err != nil:
		m.end(err)
	case m.view != nil:
		m.notice.show("")
	case m.started != 0:
		m.notice.show("Loading the level…")
	}
}

func (m *Match[W, I]) keepAlive() {
	if time.Since(m.served) < idleInterval || !m.ready() {
		return
	}
	m.served = time.Now()
	if err := m.client.KeepAlive(); err != nil {
		m.end(err)
	}
}

// ready reports whether there is a live client. It makes one only when a carrier is open, since a lost first packet
// would cost a retry's wait.
func (m *Match[W, I]) ready() bool {
	if m.client == nil && m.err == nil {
		err := m.link.Flush()
		if open, _ := m.link.best(); open != nil {
			m.client, err = play.Join(m.game, m.link, m.config)
		}
		if err != nil {
			m.end(err)
		}
	}
	return m.client != nil && m.err == nil
}

func (m *Match[W, I]) end(err error) {
	if m.err != nil {
		return
	}
	m.err, m.view = err, nil
	if m.client != nil {
		_ = m.client.Close()
	} else {
		_ = m.link.Close()
	}
	m.notice.showEnd(err)
}

// Stats returns the connection's figures so far.
func (m *Match[W, I]) Stats() riposte.ClientStats {
	if m.client == nil {
		return riposte.ClientStats{}
	}
	return m.client.Stats()
}

// Link returns what the page sends on: "webrtc", "websocket", or "" while neither is open.
func (m *Match[W, I]) Link() string {
	_, name := m.link.best()
	return name
}

// Probe lets tests and the browser's console see the game. Calling riposte.probe() there returns {playing, link,
// startedMs, rttMs, error, game}, where game is what describe makes of the last frame, in values that [js.ValueOf]
// takes. Nothing runs until then, and nothing can be changed through it.
func (m *Match[W, I]) Probe(describe func(*riposte.View[W]) map[string]any) { m.probe = describe }

func (m *Match[W, I]) report() map[string]any {
	report := map[string]any{
		"playing":   m.view != nil,
		"link":      m.Link(),
		"startedMs": m.started,
		"rttMs":     m.Stats().RTT.Seconds() * 1000,
	}
	if m.err != nil {
		report["error"] = m.err.Error()
	}
	if m.view != nil && m.probe != nil {
		report["game"] = m.probe(m.view)
	}
	return report
}
