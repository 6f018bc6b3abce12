package router

import (
	"errors"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/engine/server"
	"github.com/riposte-net/riposte/transport"
)

// A Slot is one match's place in a router. Its methods are for that match's goroutine.
type Slot struct {
	// Number counts from 1, and must be the match's tag.
	Number int
	// Link must be the first of the host's links, on which addresses are as the handshake saw them.
	Link transport.Link
	// KeepOpen keeps the match open when it is empty.
	KeepOpen bool

	router *Router

	// The rest is guarded by the router.
	name      string
	state     state
	queue     []*client
	vacancies int
	keys      []transport.PublicKey // of the people who have seats, present or away
	filledAt  time.Time
	idleAt    time.Time
}

type state int

const (
	opening state = iota
	running
	idle // empty and not needed, but it still takes whoever comes
	closing
)

func (r *Router) newSlot(number int) *Slot {
	s := &Slot{
		Number: number, Link: r.port.newLink(number), KeepOpen: r.config.Listed && number == 1,
		router: r, vacancies: r.config.Seats,
	}
	r.slots[number-1] = s
	return s
}

// free counts the seats that are neither taken nor about to be.
func (s *Slot) free() int { return s.vacancies - len(s.queue) }

// SetName gives the slot a name that clients may ask for, besides its number.
func (s *Slot) SetName(name string) {
	s.router.mu.Lock()
	defer s.router.mu.Unlock()
	s.name = name
}

// An Outlook says whether a match will close, and whether others will open.
type Outlook struct {
	// Grows says that the router will open another match if this one fills.
	Grows bool
	// Idle says that the match will close unless somebody comes, and Over that it must close now.
	Idle, Over bool
}

// Update offers the match those who wait for it, and counts its seats. Call it after each update.
func (s *Slot) Update(m *server.Match) Outlook {
	r := s.router
	r.mu.Lock()
	offered := s.queue
	r.mu.Unlock()
	for _, c := range offered {
		c.refusal = m.Welcome(c.Arrival)
	}
	vacancies, keys := m.Vacancies(), s.keys
	if len(m.Notices) > 0 {
		keys = m.Keys()
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	now, welcomed := time.Now(), false
	for _, c := range offered {
		welcomed = welcomed || c.refusal == nil
		if c.refusal != nil {
			r.waiting = append(r.waiting, c)
		}
	}
	if vacancies == 0 && s.vacancies > 0 {
		s.filledAt = now
	}
	s.queue, s.vacancies, s.keys = slices.Delete(s.queue, 0, len(offered)), vacancies, keys
	s.advance(now, welcomed || s.KeepOpen || len(keys) > 0 || s.free() < r.config.Seats)
	return Outlook{Grows: r.config.Listed && r.grows(now), Idle: s.state >= idle, Over: s.state == closing}
}

func (s *Slot) advance(now time.Time, inUse bool) {
	r := s.router
	if s.state == opening {
		r.openedAt = now
	}
	switch {
	case s.state == closing:
	case inUse || s.state == opening:
		s.state = running
	case s.state == running && r.surplus(now) >= r.config.Seats:
		s.state, s.idleAt = idle, now
	case s.state == idle && now.Sub(s.idleAt) >= IdleTimeout:
		s.state = closing
	}
}

var errNoMatch = errors.New("the server could not open a match: its log has the cause")

// Release frees the slot's number, once its match has ended or has failed to open.
func (s *Slot) Release(failed bool) {
	_ = s.Link.Close() // it never fails
	r := s.router
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range s.queue {
		c.refusal = nil
		if s.state == opening {
			c.refusal = errNoMatch
		}
	}
	r.waiting, r.slots[s.Number-1] = append(r.waiting, s.queue...), nil
	if failed {
		r.failedAt = time.Now()
	}
}
