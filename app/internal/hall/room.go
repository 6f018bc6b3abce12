package hall

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

// A Match is a [riposte.Authority].
type Match interface {
	Welcome(*riposte.Arrival) error
	Vacancies() int
	Notices() []riposte.Notice
	Players() iter.Seq[riposte.Player]
	Spectators() iter.Seq[riposte.Player]
	Visitor(riposte.PlayerID) (riposte.Visitor, bool)
}

// A Room is one match's place in a hall. Its methods are for that match's goroutine.
type Room struct {
	// Number counts from 1, and must be the match's Tag.
	Number int
	// Link must be the first of the host's links, on which addresses are as the door saw them.
	Link transport.Link
	// Stays keeps the match open when it is empty.
	Stays bool

	hall *Hall

	// The rest is guarded by the hall.
	name      string
	stage     stage
	queue     []*guest
	vacancies int
	keys      []transport.PublicKey // of the people who have seats, present or away
	filledAt  time.Time
	fadedAt   time.Time
}

type stage int

const (
	opening stage = iota
	running
	fading // empty and not needed, but it still takes whoever comes
	closing
)

func (h *Hall) newRoom(number int) *Room {
	r := &Room{
		Number: number, Link: h.port.newLink(number), Stays: h.config.Listed && number == 1,
		hall: h, vacancies: h.config.Seats,
	}
	h.rooms[number-1] = r
	return r
}

// free counts the seats that are neither taken nor about to be.
func (r *Room) free() int { return r.vacancies - len(r.queue) }

// SetName gives the room a name that clients may ask for, besides its number.
func (r *Room) SetName(name string) {
	r.hall.mu.Lock()
	defer r.hall.mu.Unlock()
	r.name = name
}

// A Prospect is what lies ahead of a room.
type Prospect struct {
	// Grows says that the hall will open another match if this one fills.
	Grows bool
	// Fading says that the match will close unless somebody comes, and Over that it must close now.
	Fading, Over bool
}

// Attend offers the match those who wait for it, and takes its census. Call it after each update.
func (r *Room) Attend(m Match) Prospect {
	h := r.hall
	h.mu.Lock()
	offered := r.queue
	h.mu.Unlock()
	for _, g := range offered {
		g.refusal = m.Welcome(g.Arrival)
	}
	vacancies, keys := m.Vacancies(), r.keys
	if len(m.Notices()) > 0 {
		keys = keysOf(m)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	now, welcomed := time.Now(), false
	for _, g := range offered {
		welcomed = welcomed || g.refusal == nil
		if g.refusal != nil {
			h.waiting = append(h.waiting, g)
		}
	}
	if vacancies == 0 && r.vacancies > 0 {
		r.filledAt = now
	}
	r.queue, r.vacancies, r.keys = slices.Delete(r.queue, 0, len(offered)), vacancies, keys
	r.advance(now, welcomed || r.Stays || len(keys) > 0 || r.free() < h.config.Seats)
	return Prospect{Grows: h.config.Listed && h.grows(now), Fading: r.stage >= fading, Over: r.stage == closing}
}

func keysOf(m Match) (keys []transport.PublicKey) {
	for _, p := range slices.AppendSeq(slices.Collect(m.Players()), m.Spectators()) {
		if v, ok := m.Visitor(p.ID); ok {
			keys = append(keys, v.Key)
		}
	}
	return keys
}

func (r *Room) advance(now time.Time, inUse bool) {
	h := r.hall
	if r.stage == opening {
		h.openedAt = now
	}
	switch {
	case r.stage == closing:
	case inUse || r.stage == opening:
		r.stage = running
	case r.stage == running && h.surplus(now) >= h.config.Seats:
		r.stage, r.fadedAt = fading, now
	case r.stage == fading && now.Sub(r.fadedAt) >= h.config.Linger:
		r.stage = closing
	}
}

var errNoMatch = errors.New("the server could not open a match: its log has the cause")

// Vacate frees the room's number, once its match has ended or has failed to open.
func (r *Room) Vacate(failed bool) {
	_ = r.Link.Close() // it never fails
	h := r.hall
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, g := range r.queue {
		g.refusal = nil
		if r.stage == opening {
			g.refusal = errNoMatch
		}
	}
	h.waiting, h.rooms[r.Number-1] = append(h.waiting, r.queue...), nil
	if failed {
		h.failedAt = time.Now()
	}
}
