package hall

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

const (
	// maxWait is how long after their handshake a guest may still wait for a room.
	maxWait = 5 * time.Second
	// maxBeyondSeats is how many more guests may wait for a room than it has seats: spectators, and those who return.
	maxBeyondSeats = 256
)

var errBusy = errors.New("the server is busy: try again")

// A guest is an arrival on its way from room to room.
type guest struct {
	*riposte.Arrival
	since   time.Time
	tried   []*Room
	refusal error // that of the last one
}

// usher sends those who wait to their rooms, or away.
func (h *Hall) usher(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting = slices.DeleteFunc(h.waiting, func(g *guest) bool {
		r, err := h.place(g)
		switch {
		case r != nil && len(r.queue) < h.config.Seats+maxBeyondSeats:
			r.queue, g.tried = append(r.queue, g), append(g.tried, r)
		case err != nil:
			h.config.Door.Refuse(g.Arrival, err, now)
		case r != nil || now.Sub(g.since) > maxWait:
			h.config.Door.Refuse(g.Arrival, errBusy, now)
		default:
			return false
		}
		return true
	})
	h.keepSpares(now)
}

// place returns a guest's room, or why there is none, or neither if they must wait. That is the room that they ask for,
// or else one where their key has a seat, or else the fullest that has space, or else a new one.
func (h *Hall) place(g *guest) (*Room, error) {
	if number := h.numberOf(g.Match); number != 0 {
		return h.placeIn(number, g)
	}
	if g.Match != "" && h.config.Listed && h.any(opening) {
		return nil, nil // the name may be about to be its
	}
	var fullest *Room
	for _, r := range h.rooms {
		switch {
		case r == nil || r.stage == closing || slices.Contains(g.tried, r):
		case slices.Contains(r.keys, g.Key):
			return r, nil
		case (r.free() > 0 || g.Spectator) && (fullest == nil || r.free() < fullest.free()):
			fullest = r
		}
	}
	unused := slices.Index(h.rooms, nil) + 1
	switch {
	case g.refusal != nil && !errors.Is(g.refusal, transport.ErrFull):
		return nil, g.refusal
	case h.closed != nil:
		return nil, h.closed
	case fullest != nil:
		return fullest, nil
	case g.Spectator && g.refusal != nil: // there would be nothing to watch in a new match
		return nil, g.refusal
	case unused != 0:
		return h.begin(unused), nil
	case h.any(closing):
		return nil, nil
	}
	detail := fmt.Sprintf("the server is full (%d matches of %d)", h.config.Rooms, h.config.Seats)
	return nil, &transport.Refusal{Reason: transport.ErrFull, Detail: detail}
}

func (h *Hall) placeIn(number int, g *guest) (*Room, error) {
	switch r := h.rooms[number-1]; {
	case g.refusal != nil:
		return nil, g.refusal
	case r != nil && r.stage != closing:
		return r, nil
	case h.closed != nil:
		return nil, h.closed
	case r == nil:
		return h.begin(number), nil
	}
	return nil, nil
}

// numberOf returns 0 for a name that means nothing here, such as one from before a restart with fewer rooms.
func (h *Hall) numberOf(name string) int {
	if name == "" {
		return 0
	}
	if i := slices.IndexFunc(h.rooms, func(r *Room) bool { return r != nil && r.name == name }); i >= 0 {
		return i + 1
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(h.rooms) {
		return number
	}
	return 0
}

func (h *Hall) any(s stage) bool {
	return slices.ContainsFunc(h.rooms, func(r *Room) bool { return r != nil && r.stage == s })
}

func (h *Hall) begin(number int) *Room {
	r := h.newRoom(number)
	h.open(r)
	return r
}
