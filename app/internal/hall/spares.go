package hall

import (
	"slices"
	"time"
)

const (
	// rush is how long a match that has filled is taken as the sign of a crowd.
	rush = 2 * time.Second
	// respite is how long no spare is opened after a match has failed, since the next may fail too.
	respite = 5 * time.Second
	// listingLag is how long a lobby may take to offer a new match.
	listingLag = time.Second
)

// surplus returns the free seats beyond those that a listed hall keeps: one match's worth, and two more for each match
// that has just filled, so that the seats overtake a crowd in a few rounds.
func (h *Hall) surplus(now time.Time) int {
	free, matches := 0, 1
	for _, r := range h.rooms {
		if r == nil || r.stage >= fading {
			continue
		}
		free += max(r.free(), 0)
		if now.Sub(r.filledAt) < rush {
			matches += 2
		}
	}
	if !h.config.Listed {
		return free
	}
	return free - matches*h.config.Seats
}

func (h *Hall) keepSpares(now time.Time) {
	if !h.config.Listed || !h.opens(now) {
		return
	}
	if h.rooms[0] == nil {
		h.begin(1)
	}
	for h.surplus(now) < 0 {
		if i := slices.IndexFunc(h.rooms, func(r *Room) bool { return r != nil && r.stage == fading }); i >= 0 {
			h.rooms[i].stage = running
		} else if i := slices.Index(h.rooms, nil); i >= 0 {
			h.begin(i + 1)
		} else {
			return
		}
	}
}

func (h *Hall) opens(now time.Time) bool { return h.closed == nil && now.Sub(h.failedAt) >= respite }

// grows reports whether a lobby that finds every match full will soon find one that is not.
func (h *Hall) grows(now time.Time) bool {
	return h.opens(now) && (now.Sub(h.openedAt) < listingLag ||
		slices.ContainsFunc(h.rooms, func(r *Room) bool { return r == nil || r.stage != running }))
}
