package router

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/riposte-net/riposte/internal/engine/server"
	"github.com/riposte-net/riposte/transport"
)

const (
	// maxWait is how long after their handshake a client may still wait for a slot.
	maxWait = 5 * time.Second
	// maxBeyondSeats is how many more clients may wait for a slot than it has seats: spectators, and those who return.
	maxBeyondSeats = 256
)

var errBusy = errors.New("the server is busy: try again")

// A client has finished its handshake, and is offered to one match after another.
type client struct {
	*server.Arrival
	since   time.Time
	tried   []*Slot
	refusal error // that of the last one
}

// assign sends those who wait to their slots, or away.
func (r *Router) assign(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.DeleteFunc(r.waiting, func(c *client) bool {
		s, err := r.place(c)
		switch {
		case s != nil && len(s.queue) < r.config.Seats+maxBeyondSeats:
			s.queue, c.tried = append(s.queue, c), append(c.tried, s)
		case err != nil:
			r.config.Door.Refuse(c.Request, err, now)
		case s != nil || now.Sub(c.since) > maxWait:
			r.config.Door.Refuse(c.Request, errBusy, now)
		default:
			return false
		}
		return true
	})
	r.keepSpares(now)
}

// place returns a client's slot, or why there is none, or neither if they must wait. That is the slot that they ask for,
// or else one where their key has a seat, or else the fullest that has space, or else a new one.
func (r *Router) place(c *client) (*Slot, error) {
	if number := r.numberOf(c.Match); number != 0 {
		return r.placeIn(number, c)
	}
	if c.Match != "" && r.config.Listed && r.any(opening) {
		return nil, nil // the name may be about to be its
	}
	var fullest *Slot
	for _, s := range r.slots {
		switch {
		case s == nil || s.state == closing || slices.Contains(c.tried, s):
		case slices.Contains(s.keys, c.Key):
			return s, nil
		case (s.free() > 0 || c.Spectator) && (fullest == nil || s.free() < fullest.free()):
			fullest = s
		}
	}
	unused := slices.Index(r.slots, nil) + 1
	switch {
	case c.refusal != nil && !errors.Is(c.refusal, transport.ErrFull):
		return nil, c.refusal
	case r.draining != nil:
		return nil, r.draining
	case fullest != nil:
		return fullest, nil
	case c.Spectator && c.refusal != nil: // there would be nothing to watch in a new match
		return nil, c.refusal
	case unused != 0:
		return r.openSlot(unused), nil
	case r.any(closing):
		return nil, nil
	}
	detail := fmt.Sprintf("the server is full (%d matches of %d)", r.config.Slots, r.config.Seats)
	return nil, &transport.Refusal{Reason: transport.ErrFull, Detail: detail}
}

func (r *Router) placeIn(number int, c *client) (*Slot, error) {
	switch s := r.slots[number-1]; {
	case c.refusal != nil:
		return nil, c.refusal
	case s != nil && s.state != closing:
		return s, nil
	case r.draining != nil:
		return nil, r.draining
	case s == nil:
		return r.openSlot(number), nil
	}
	return nil, nil
}

// numberOf returns 0 for a name that means nothing here, such as one from before a restart with fewer slots.
func (r *Router) numberOf(name string) int {
	if name == "" {
		return 0
	}
	if i := slices.IndexFunc(r.slots, func(s *Slot) bool { return s != nil && s.name == name }); i >= 0 {
		return i + 1
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(r.slots) {
		return number
	}
	return 0
}

func (r *Router) any(want state) bool {
	return slices.ContainsFunc(r.slots, func(s *Slot) bool { return s != nil && s.state == want })
}

func (r *Router) openSlot(number int) *Slot {
	s := r.newSlot(number)
	r.open(s)
	return s
}
