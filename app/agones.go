package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/agones"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/play"
)

// errStoodDown is how a start ends when the server is stopped while it waits for Agones. It is no failure.
var errStoodDown = errors.New("stopped while waiting for Agones")

// A pod is a server's dealings with Agones. Without --agones it is zero.
type pod struct {
	sidecar *agones.Sidecar
	// disposable is false until the server has started well or been stopped, since a shutdown deletes its log.
	disposable bool
}

// joinAgones advertises the address that the server was given.
func (s *server[W, I]) joinAgones(ctx context.Context) (err error) {
	if !s.flags.Agones {
		return nil
	}
	if s.flags.Listen == "" {
		return mistake("--agones needs --listen with the GameServer's containerPort, such as --listen :7777")
	}
	s.pod.sidecar, err = agones.Open(agones.Server{
		Healthy: func() bool { return s.admin.Healthy() == nil },
		People:  s.people,
		Retire: func(reason string) {
			s.log.Info("retiring", "reason", reason)
			s.drain()
		},
	}, s.log)
	if err != nil || s.flags.Advertise != "" {
		return s.pod.explain(ctx, err)
	}
	place, err := s.pod.sidecar.Place(ctx)
	if err != nil {
		return s.pod.explain(ctx, err)
	}
	s.flags.Advertise = net.JoinHostPort(place.Host, strconv.Itoa(int(place.UDP)))
	if place.TCP != place.UDP {
		s.flags.PagePort = place.TCP
	}
	return nil
}

// awaitAgones makes the server ready. With a lobby it then waits to be allocated: Agones may remove a server that is
// not, so nobody must be sent to it.
func (s *server[W, I]) awaitAgones(ctx context.Context) error {
	if !s.flags.Agones {
		return nil
	}
	offer, err := s.rehearse()
	if err != nil {
		return err
	}
	if s.flags.Lobby == "" || offer.Private || offer.Password != "" {
		offer = lobby.Listing{} // no quick match could use it
	}
	if err := s.pod.sidecar.Ready(ctx, offer); err != nil {
		return s.pod.explain(ctx, err)
	}
	s.log.Info("ready for Agones", "address", s.flags.Advertise)
	s.pod.disposable = true
	if s.flags.Lobby == "" {
		return nil
	}
	select {
	case <-s.pod.sidecar.Allocated():
		return nil
	case <-ctx.Done():
		return errStoodDown
	}
}

// rehearse sets up a world and returns its listing, so that a server which could open no match is never ready.
func (s *server[W, I]) rehearse() (lobby.Listing, error) {
	l, err := s.listing()
	if err != nil {
		return l, err
	}
	err = play.Guard(func() error {
		a, err := riposte.NewAuthority(s.Game, riposte.AuthorityConfig{Key: s.key, MaxPlayers: s.maxPlayers})
		if err == nil {
			err = s.setUp(a)
		}
		if err == nil && s.Describe != nil {
			s.Describe(a.World(), &l)
		}
		return err
	})
	return l, err
}

func (p *pod) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		p.disposable = true
		return errStoodDown
	}
	return fmt.Errorf("--agones: %w", err)
}

func (p *pod) leave() {
	switch {
	case p.sidecar == nil:
	case p.disposable:
		p.sidecar.Shutdown()
	default:
		p.sidecar.Close()
	}
}
