package party

import (
	"cmp"
	"context"
	"errors"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/net/nat"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// successors is how many players are sent checkpoints: one to take over, and one in case the first goes with the host.
const successors = 2

// A Term is one host's time in charge of a match. It is plain data.
type Term struct {
	Key     transport.Key
	Epoch   uint64
	Gate    lobby.Gate
	Listing lobby.Listing
	// Checkpoint is what the match goes on from, or nil for a new one.
	Checkpoint []byte
}

// Config returns the settings of the term's authority, which admits only those who have a ticket or a seat.
func (t Term) Config() riposte.AuthorityConfig {
	config := riposte.AuthorityConfig{Key: t.Key, Epoch: t.Epoch, Admit: func(v riposte.Visitor) (err error) {
		if !v.Returning {
			_, err = t.Gate.Admit([]byte(v.Ticket), v.Key, v.Spectator)
		}
		return err
	}}
	if t.Checkpoint == nil {
		config.MaxPlayers = t.Listing.Seats
	}
	if t.Listing.Migrate {
		config.Successors = successors
	}
	return config
}

// Status is what an authority has to tell its lobby. It is plain data.
type Status struct {
	Listing lobby.Listing
	// Seated has the key of each person in a player's seat. In a full match, zero keys stand for those still loading.
	Seated []transport.PublicKey
	// Successors hold checkpoints, the best first.
	Successors []lobby.Peer
	// Yield says that the authority is handing the match over to them.
	Yield bool
}

// A Stage is all that an authority needs to host a term.
type Stage struct {
	Term
	// Link carries the packets of the guests and of the hosting player.
	Link transport.Link
	// Arrived receives when Link may have packets, for a Serve that passes them on. It may be nil.
	Arrived <-chan struct{}
	// Report takes each change of status. It does not block.
	Report func(Status)
	// Revise, if set, may change the listing after any update. Unlike the referee's Describe, it is heeded at once.
	Revise func(*lobby.Listing)
}

// stage opens a term. Its context ends with the cause lobby.ErrReplaced once the match has a newer host. The link that
// it returns is the hosting player's.
func (s *session) stage(ctx context.Context, m lobby.Match, from []byte) (context.Context, Stage, transport.Link) {
	d := &door{epoch: m.Epoch, arrived: make(chan struct{}, 1), wake: s.wake}
	ctx, d.end = context.WithCancelCause(ctx)
	d.guests = s.answer(m.Listing.Seats, d.knock)
	host, own, _ := play.Pipe()
	d.own = host
	d.fromOwn = func(p transport.Packet) {
		p.Addr = ownAddr
		d.deliver(p)
	}
	s.mu.Lock()
	s.door = d
	s.mu.Unlock()
	s.review()
	return ctx, Stage{
		Term: Term{Key: s.hostKey, Epoch: m.Epoch, Gate: s.lobby.Gate(), Listing: m.Listing, Checkpoint: from},
		Link: d, Arrived: d.arrived,
		Report: func(status Status) {
			if s.lobby.State().Match.Epoch == m.Epoch {
				s.lobby.Renew(status.Successors, status.Yield)
				_ = s.lobby.Update(status.Listing, status.Seated) // a host that is replaced meanwhile hears of it anyway
			}
		},
	}, ownLink{own, d}
}

// ownAddr is the hosting player's address, and that of their host. No guest's Via counts so high.
var ownAddr = transport.Addr{Via: 1 << 55}

// A door is a term's link: guests by ICE, and the hosting player by a pipe.
type door struct {
	epoch   uint64
	end     context.CancelCauseFunc
	guests  *nat.Host
	own     transport.Link
	arrived chan struct{}
	wake    func()

	deliver, fromOwn func(transport.Packet)
}

func (d *door) knock() {
	select {
	case d.arrived <- struct{}{}:
	default:
	}
}

func (d *door) Receive(deliver func(transport.Packet)) error {
	d.deliver = deliver
	return cmp.Or(d.own.Receive(d.fromOwn), d.guests.Receive(deliver))
}

func (d *door) Send(p transport.Packet) {
	if p.Addr != ownAddr {
		d.guests.Send(p)
		return
	}
	d.own.Send(p)
	d.wake()
}

func (d *door) Flush() error { return d.guests.Flush() }

func (d *door) Close() error { return errors.Join(d.own.Close(), d.guests.Close()) }

// An ownLink is the hosting player's end of the pipe.
type ownLink struct {
	transport.Link
	door *door
}

func (l ownLink) Send(p transport.Packet) {
	l.Link.Send(p)
	l.door.knock()
}
