package party

import (
	"context"

	"github.com/riposte-net/riposte/internal/hosting"
	"github.com/riposte-net/riposte/internal/hosting/runner"
	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/internal/net/mux"
	"github.com/riposte-net/riposte/internal/net/nat"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// A Stage is all that a [Referee] needs to host a match for one epoch.
type Stage struct {
	// Term is the plain data. Its field Listing describes the match, and the rest is for the Referee.
	hosting.Term
	// Link carries the packets of the guests and of the hosting player.
	Link transport.Link

	privateHooks
}

type privateHooks = private.Field[hosting.Hooks]

// A term is a session's time as the host.
type term struct {
	epoch  uint64
	end    context.CancelCauseFunc
	guests *nat.Host
}

// host opens a term. Its context ends with the cause lobby.ErrReplaced once the match has a newer host. The route that
// it returns is the hosting player's.
func (s *session) host(ctx context.Context, m lobby.Match, checkpoint []byte) (context.Context, Stage, route) {
	arrived := make(chan struct{}, 1)
	notify := func() {
		async.Notify(arrived)
	}
	ctx, end := context.WithCancelCause(ctx)
	guests := s.listenForGuests(m.Listing.Seats, notify)
	hostEnd, playerEnd, server := play.Pipe()
	s.mu.Lock()
	s.term = &term{m.Epoch, end, guests}
	s.mu.Unlock()
	s.endStaleTerm()
	stage := Stage{
		Term: hosting.Term{
			Key: s.hostKey, Epoch: m.Epoch, Gate: s.member.Gate(), Listing: m.Listing, Checkpoint: checkpoint,
		},
		Link: mux.New(runner.ViaBits-1, guests, notifyingLink{hostEnd, s.wake}),
	}
	*private.Edit(&stage) = hosting.Hooks{
		Arrived: arrived,
		Report: func(status hosting.Status) {
			if s.lobby.State().Match.Epoch == m.Epoch {
				s.member.Renew(status.Successors, status.Yield)
				_ = s.lobby.Update(status.Listing, status.Seated) // a host that is replaced meanwhile hears of it anyway
			}
		},
	}
	return ctx, stage, route{notifyingLink{playerEnd, notify}, server, byPipe}
}

// A notifyingLink tells the other end of a pipe of each packet, since a hidden tab's timers are throttled.
type notifyingLink struct {
	transport.Link
	notify func()
}

func (l notifyingLink) Send(p transport.Packet) {
	l.Link.Send(p)
	l.notify()
}
