package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app/internal/hall"
	"github.com/riposte-net/riposte/app/internal/vitals"
	"github.com/riposte-net/riposte/internal/hosting/inspector"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// A match is one authority of a server, with its bots and its listings. Once it runs, other goroutines reach the
// authority only through host.Do.
type match[W, I any] struct {
	*server[W, I]
	number    int // from 1 to --matches; a later match may have it again
	log       *slog.Logger
	authority *riposte.Authority[W, I]
	host      *play.Host[W, I]
	crew      crew[W, I]
	gateway   transport.Link // or nil
	monitor   *inspector.Monitor
	measured  *vitals.Match
	ejected   []riposte.Visitor // for a ban, the latest last

	room     *hall.Room // nil if the match has the ports to itself
	prospect hall.Prospect
	present  atomic.Int64 // people who are connected
	end      context.CancelCauseFunc

	listed *party.Host // nil without --lobby, and the next two are zero
	stage  party.Stage
	term   context.Context

	directories []lobby.Directory

	clerks  []func()                         // run after each update, on the match's goroutine
	timers  []func(late, work time.Duration) // are told there how each tick went
	closers []func()                         // run when the match is over, or will never run
}

// newMatch opens a match in a room or, with none, on the server's own ports.
func (s *server[W, I]) newMatch(ctx context.Context, room *hall.Room) (*match[W, I], error) {
	m := &match[W, I]{server: s, number: 1, room: room, log: s.log, crew: crew[W, I]{want: int(s.bots.Load())}}
	m.clerks = append(m.clerks, m.windDown)
	if room != nil {
		m.number, m.log, m.clerks = room.Number, s.log.With("match", room.Number), append(m.clerks, m.attend)
	}
	steps := []func() error{
		func() error { return m.listInLobby(ctx) },
		m.newAuthority,
		m.inspect,
		m.crew.muster,
		m.openGateway,
		func() error { return m.listOnSteam(ctx) },
		m.record,
	}
	for _, step := range steps {
		if err := play.Guard(step); err != nil {
			m.abort()
			return nil, err
		}
	}
	m.listOnLAN(ctx)
	m.host = play.NewHost(m.authority, m.hostConfig())
	m.register()
	return m, nil
}

func (m *match[W, I]) newAuthority() (err error) {
	config := riposte.AuthorityConfig{Key: m.key, MaxPlayers: m.maxPlayers}
	if m.listed != nil {
		config = m.stage.Config()
	}
	config.Password, config.NoLagCompensation = m.flags.Password, m.flags.NoLagCompensation
	config.Admit, config.Report = m.admit(config.Admit), m.report
	if m.room != nil {
		config.Tag = m.number
	}
	m.authority, err = riposte.NewAuthority(m.Game, config)
	if err == nil {
		err = m.setUp(m.authority)
	}
	if err != nil {
		return err
	}
	if m.Watch != nil {
		m.Watch(m.authority, m.log)
	}
	m.crew.authority = m.authority
	m.passOnBans()
	return nil
}

// openGateway opens the game's own way in. It has one address, so it leads to one match, which stays open for it.
func (m *match[W, I]) openGateway() error {
	if m.Gateway == nil || m.number != 1 {
		return nil
	}
	gateway, err := m.Gateway(m.log)
	if err != nil {
		return err
	}
	m.gateway = gateway
	if gateway != nil && m.room != nil {
		m.room.Stays = true
	}
	return nil
}

// run hosts the match until it is over.
func (m *match[W, I]) run(ctx context.Context) error {
	defer m.close()
	ctx, m.end = context.WithCancelCause(ctx)
	defer m.end(nil)
	return m.hostTerm(ctx)
}

// explain logs the stack of a panic, and returns it in one line. It returns other errors as they are.
func (s *server[W, I]) explain(log *slog.Logger, err error) error {
	p, ok := errors.AsType[*play.PanicError](err)
	if !ok {
		return err
	}
	s.vitals.Failed()
	log.Error("panic in the game", "panic", fmt.Sprint(p.Value), "stack", string(p.Stack))
	return fmt.Errorf("the game panicked: %v", p.Value)
}

// abort frees what a match that will never run has opened.
func (m *match[W, I]) abort() {
	for _, link := range []transport.Link{m.gateway, m.stage.Link} {
		if link != nil {
			_ = link.Close()
		}
	}
	m.close()
}

func (m *match[W, I]) close() {
	if m.listed != nil {
		m.listed.Close()
	}
	for _, dir := range m.directories {
		_ = dir.Close() // an entry that is left behind expires
	}
	for _, closer := range m.closers {
		closer()
	}
}

func (m *match[W, I]) hostConfig() play.HostConfig {
	links, simulated := []transport.Link{m.ports.udp, m.site}, m.flags.simulated()
	if m.room != nil {
		links = []transport.Link{m.room.Link}
	}
	if m.gateway != nil {
		links = append(links, m.gateway)
	}
	var config play.HostConfig
	if m.listed != nil {
		config, links = m.referee().Attend(m.authority, m.stage), append(links, m.stage.Link)
		m.clerks = append(m.clerks, config.OnUpdate, m.watchLobby())
	}
	m.measure(links)
	if simulated {
		for i, link := range links {
			links[i] = netsim.Server(link, m.flags.Net, rand.Uint64(), time.Now)
		}
	}
	config.Links, config.Wrap, config.OnNotice = links, m.monitor.Wrap, m.onNotice
	config.Farewell = m.farewell(config.Farewell)
	config.Hurry = func() bool { return simulated || m.monitor.Imposing() || m.room == nil && m.site.Sessions() > 0 }
	config.OnUpdate = func() {
		for _, update := range m.clerks {
			update()
		}
	}
	config.OnTiming = func(late, work time.Duration) {
		for _, timer := range m.timers {
			timer(late, work)
		}
	}
	return config
}

func (m *match[W, I]) onNotice(n riposte.Notice) {
	attrs := []any{"player", n.Player, "name", n.Name}
	if n.Reason != "" {
		attrs = append(attrs, "reason", n.Reason)
	}
	m.log.Info(n.Kind.String(), attrs...)
	m.measured.Notice(n)
	switch n.Kind {
	case riposte.Joined:
		m.ejectIfBanned(n.Player) // the ban may have come while they loaded the level
	case riposte.Left, riposte.TimedOut, riposte.Kicked:
		_ = m.crew.muster() // it has worked before
	}
}
