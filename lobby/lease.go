package lobby

import (
	"context"
	"slices"
	"time"
)

// A Claim is a successor's word that it has lost the host.
type Claim struct {
	// Epoch is the lost host's.
	Epoch uint64
	// Silence is how long it has heard nothing from the host, and Behind how much older than that its checkpoint is.
	Silence, Behind time.Duration
	// Final says that it has the checkpoint with which the host handed over.
	Final bool
}

// Renew says who may claim the hosted match, the best first, and whether the host is yielding it, which is for good. It
// does not block, and may be called every tick: a change is sent at once, and the client keeps the lease by itself.
func (c *Client) Renew(successors []Peer, yield bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.place
	if len(successors) == 0 {
		successors = p.successors
	}
	if c.hosting() && (yield && !p.yield || !slices.Equal(successors, p.successors)) {
		p.successors, p.yield = slices.Clone(successors), p.yield || yield
		nudge(c.renewed)
	}
}

// sendRenewals answers pings rather than keeping time, since a hidden tab's timers are throttled and its messages are
// not.
func (c *Client) sendRenewals(life context.Context) {
	for {
		select {
		case <-life.Done():
			return
		case <-c.renewed:
		}
		c.mu.Lock()
		p, wire := c.place, c.wire
		c.mu.Unlock()
		if wire != nil {
			ctx, cancel := context.WithTimeout(life, patience)
			// The listener meets a failure too.
			_ = wire.send(ctx, &Message{Op: "pong", Epoch: p.match.Epoch, Successors: p.successors, Yield: p.yield})
			cancel()
		}
	}
}

// Claim asks for the next epoch. It fails with [ErrHostAlive] until the lobby has lost the host too, with [ErrReplaced]
// if another was first, and with [ErrNotSuccessor]. Once it succeeds, Update the entry: the old host's address is gone.
func (c *Client) Claim(ctx context.Context, claim Claim) (Match, error) {
	answer, err := c.ask(ctx, Message{
		Op: "claim", Epoch: claim.Epoch, Final: claim.Final,
		Silence: claim.Silence.Milliseconds(), Behind: claim.Behind.Milliseconds(),
	})
	return expect(answer.Match, err)
}
