package page

import (
	"cmp"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/play"
)

// ready reports whether there is a live client. It makes one only when a carrier is open, since a lost first packet
// would cost a retry's wait.
func (m *Match[W, I]) ready() bool {
	if m.client == nil && m.joined && !m.unloaded && m.err == nil {
		err := m.link.Flush()
		if open, _ := m.link.best(); open != nil {
			err = m.connect()
		}
		if err != nil {
			m.end(err)
		}
	}
	return m.client != nil
}

func (m *Match[W, I]) connect() (err error) {
	id, config := &m.identity, m.config
	config.Server, config.Password = serverAddr, cmp.Or(param(params("hash"), "password"), setting("PASSWORD"))
	config.Key, config.Tab, config.Name, config.Spectate = id.key, id.tab, id.Name, id.Spectator
	config.Report = func(err error) { window.Get("console").Call("error", err.Error()) }
	if m.client, err = play.Join(m.game, m.link, config); err == nil && m.simulate != nil {
		m.simulate(m.client)
	}
	return err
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

// disconnect ends the client, if there is one, with a goodbye of either kind, and closes the link.
func (m *Match[W, I]) disconnect(goodbye func(*play.Client[W, I]) error) {
	if m.client != nil {
		m.link.preferSocket()
		_ = goodbye(m.client)
	}
	m.link.hangUp()
	m.client, m.view = nil, nil
}

func (m *Match[W, I]) redial() { m.link = newLink(m.keepAlive) }

// end puts the player out for good. Only a reload tries again, and one that brings a password skips the start screen.
func (m *Match[W, I]) end(err error) {
	m.disconnect((*play.Client[W, I]).Close)
	m.err, m.joined = err, false
	m.notice.showEnd(err, func() { m.joined = true })
}

// hide runs as the page is reloaded, left or closed. It gives up the seat only if nobody could come back for it.
func (m *Match[W, I]) hide(event js.Value) {
	m.unloaded = true
	if m.identity.putTab(m.joined) || event.Get("persisted").Truthy() {
		m.disconnect((*play.Client[W, I]).Suspend)
	} else {
		m.disconnect((*play.Client[W, I]).Close)
	}
}

// restore goes on from where hide left off, when the browser brings the page out of its back-forward cache.
func (m *Match[W, I]) restore(js.Value) {
	if !m.unloaded {
		return
	}
	m.unloaded = false
	tabStorage.remove("tab")
	if m.err == nil {
		m.redial()
	}
}
