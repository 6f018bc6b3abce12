package party

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/internal/net/nat"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

const (
	// addressPatience is how long a host's own address may go unanswered before ICE is tried, as a NAT makes it.
	addressPatience = 1500 * time.Millisecond
	// A player who has a seat calls a host that they cannot reach again, so often and for so long.
	recallPause, recallPatience = time.Second, 30 * time.Second
	// lastWords is how long a host may be silent in a match that the lobby has ended. Its goodbye says more.
	lastWords = time.Second
	// claimPatience keeps a claim from waiting for the lobby until it is no longer true.
	claimPatience = time.Second
	// maxSearches is how often a quick match is tried. Somebody who comes to a host's own port can take the seat that the
	// lobby has just reserved.
	maxSearches = 4
	// searchPause lets that host tell the lobby first.
	searchPause = 300 * time.Millisecond
)

func grantOf(m lobby.Match) migration.Grant {
	return migration.Grant{Epoch: m.Epoch, Host: m.HostKey}
}

// begin makes the client, for the match's present host.
func (p *Player[W, I]) begin(e entry) (err error) {
	if e.err != nil {
		return e.err
	}
	p.session, p.match, p.ticket, p.member.HostKey = e.session, e.match, e.ticket, e.hostKey.Public()
	switch {
	case p.member.Follow(grantOf(e.match)) == migration.Lead:
		// Only the host decides who may learn its hidden state, whatever the lobby answers.
		p.match.Listing.Migrate = p.config.Listing != nil && p.config.Listing.Migrate
		p.lead(nil)
	case e.direct != nil:
		p.role = p.config.role(p.match)
		p.uplink.take(route{e.direct, e.server, byAddress})
	default:
		p.role = p.config.role(p.match)
		p.call()
	}
	config, to := p.config.Client, p.destination()
	config.Server, config.ServerKey, config.Match = to.Server, to.ServerKey, p.match.ID
	config.Epoch, config.Ticket, config.Role = to.Epoch, to.Ticket, to.Role
	p.client, err = play.Join(p.game, &p.uplink, config)
	if err == nil && p.tune != nil {
		p.tune(p.client)
	}
	return err
}

// destination has the first ticket for good: a player who was seated before it expired is known to every later host.
func (p *Player[W, I]) destination() riposte.Destination {
	return riposte.Destination{
		Server: p.uplink.server, ServerKey: p.match.HostKey, Epoch: p.match.Epoch, Ticket: p.ticket, Role: p.role,
	}
}

// steer acts on the lobby's news and the host's silence, once the client has read what has come. It reports whether
// the client has taken another route.
func (p *Player[W, I]) steer() (moved bool) {
	if errors.Is(p.err, transport.ErrFull) && p.config.Match == "" && p.id == 0 && !p.Hosting() &&
		p.searches < maxSearches {
		p.searchAgain()
	}
	if p.err != nil || p.client == nil {
		return false
	}
	state, host, u := p.session.lobby.State(), p.client.HostStatus(), &p.uplink
	switch step := p.member.Follow(grantOf(state.Match)); {
	case step != migration.Stay:
		p.match = state.Match
		if p.id != 0 && p.lostAt.IsZero() {
			p.lostAt = host.Heard
		}
		p.err = p.follow(step)
	case errors.Is(state.Err, lobby.ErrEnded) && time.Since(host.Heard) > lastWords:
		p.err = state.Err
	case u.failure != nil && u.kind == byICE && (p.id == 0 || time.Since(host.Heard) > recallPatience):
		p.err = fmt.Errorf("reaching the host: %w", u.failure)
	case u.failure != nil && time.Since(u.since) > recallPause, p.unanswered():
		p.call()
	default:
		p.claim(state, host)
		return false
	}
	if p.err == nil {
		p.err = p.client.Move(p.destination())
	}
	return true
}

func (p *Player[W, I]) searchAgain() {
	_ = p.client.Close() // it was refused, so there is nobody to wait for
	left := p.session
	p.seek(func() { left.close(); time.Sleep(searchPause) })
	p.session, p.client, p.match, p.member, p.err = nil, nil, lobby.Match{}, migration.Member{}, nil
	p.uplink.route = route{}
}

func (p *Player[W, I]) unanswered() bool {
	return p.uplink.kind == byAddress && p.id == 0 && time.Since(p.uplink.since) > addressPatience &&
		p.client.Stats().PacketsReceived == 0
}

func (p *Player[W, I]) follow(step migration.Step) error {
	if step == migration.Move {
		p.role = p.config.role(p.match)
		p.call()
		return nil
	}
	checkpoint, err := p.client.Checkpoint()
	if err != nil {
		p.session.lobby.Abandon()
		return fmt.Errorf("taking the match over: %w", err)
	}
	p.lead(checkpoint)
	return nil
}

func (p *Player[W, I]) call() {
	p.uplink.take(route{p.session.call(p.match.Host), nat.HostAddr, byICE})
}

// lead starts an authority for the present epoch.
func (p *Player[W, I]) lead(checkpoint []byte) {
	ctx, stage, own := p.session.stage(p.life, p.match, checkpoint)
	p.role = riposte.Hosting
	p.uplink.take(route{own, ownAddr, byPipe})
	s, serve := p.session, p.config.Serve
	p.running.Go(func() {
		err := serve(ctx, stage)
		if err == nil || ctx.Err() != nil {
			return
		}
		if checkpoint != nil {
			s.lobby.Abandon() // as a crash would, so that the next successor tries
		}
		select {
		case p.failed <- fmt.Errorf("hosting the match: %w", err):
		default:
		}
		s.wake()
	})
}

// claim asks for the next epoch if that is due. A grant comes as any other does, so the answer is of no interest.
func (p *Player[W, I]) claim(state lobby.State, host riposte.HostStatus) {
	if p.role != riposte.Standby || !state.Online || p.claiming.Load() {
		return
	}
	c, due := p.member.Claim(time.Now(), migration.HostStatus(host))
	if !due {
		return
	}
	claim := lobby.Claim{Epoch: c.After.Epoch, Silence: c.Silence, Behind: c.Behind, Final: c.Final}
	p.claiming.Store(true)
	p.running.Go(func() {
		defer p.claiming.Store(false)
		// It outlasts the player, who must know whether it was granted in order to leave.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(p.life), claimPatience)
		defer cancel()
		_, _ = p.session.lobby.Claim(ctx, claim)
	})
}
