package lobby

import (
	"context"
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// updateInterval is the least time between a host's updates.
const updateInterval = 200 * time.Millisecond

// Host lists a new match, and leaves any other.
func (c *Client) Host(ctx context.Context, l Listing) (Match, error) {
	if err := l.Check(); err != nil {
		return Match{}, err
	}
	answer, err := c.ask(ctx, Message{Op: "host", Listing: &l})
	return expect(answer.Match, err)
}

// Update changes the hosted match's entry, as [Directory] says. It is how the lobby learns that a reserved seat has
// been taken.
func (c *Client) Update(l Listing, seated []transport.PublicKey) error {
	tags := make([]string, len(seated))
	for i, key := range seated {
		tags[i] = SeatTag(key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.place
	l = p.listing.Revised(l)
	switch {
	case !c.hosting():
		return ErrForbidden.Because("only a match's host can change its entry")
	case len(seated) > MaxSeats:
		return ErrInvalid.Because("%d players are seated, and the limit is %d", len(seated), MaxSeats)
	case l == p.listing && slices.Equal(tags, p.seated):
		return nil
	}
	if err := l.Check(); err != nil {
		return err
	}
	p.listing, p.seated = l, tags
	nudge(c.updated)
	return nil
}

func (c *Client) sendUpdates(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.updated:
		}
		c.mu.Lock()
		p, hosting := c.place, c.hosting()
		c.mu.Unlock()
		if hosting {
			if _, err := c.ask(ctx, Message{Op: "update", Listing: &p.listing, Seated: p.seated}); passing(err) {
				nudge(c.updated)
			}
		}
		pause(ctx, updateInterval)
	}
}
