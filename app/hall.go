package app

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app/internal/hall"
)

// linger is how long an empty match stays open. Tests shorten it.
var linger = 10 * time.Second

func (f hostFlags) checkMatches() error {
	if f.Matches > 1 && (f.LAN || f.Steam != 0) {
		return mistake("--lan and --steam list one match: with --matches, use --listen :7777 or --lobby URL")
	}
	return within("--matches", f.Matches, 1, hall.MaxRooms)
}

// openFirst opens the first match. Alone, it has the ports to itself; otherwise it is the first of a hall's.
func (s *server[W, I]) openFirst(ctx context.Context) (err error) {
	var room *hall.Room
	if s.flags.Matches > 1 {
		door, err := riposte.NewDoor(s.Game, riposte.AuthorityConfig{Key: s.key, Password: s.flags.Password})
		if err != nil {
			return err
		}
		s.hall, room = hall.New(hall.Config{
			Rooms: s.flags.Matches, Seats: s.maxPlayers, Listed: s.flags.Lobby != "", Linger: linger,
			Door: door, Admit: s.bans.admit, UDP: s.ports.udp, Site: s.site,
		})
	}
	s.first, err = s.newMatch(ctx, room)
	return err
}

// hostMatches runs the server's matches until ctx ends, or a drain has ended them all.
func (s *server[W, I]) hostMatches(ctx context.Context) error {
	if s.hall == nil {
		return s.explain(s.log, s.first.run(ctx))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var matches sync.WaitGroup
	first := s.first
	s.first = nil // or its memory would outlast it
	matches.Go(func() { s.occupy(ctx, first.room, first) })

	// The door stays open to the last, for those who resume and to tell the others why not.
	serving, closeDoor := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() {
		err := s.hall.Run(serving, func(room *hall.Room) { matches.Go(func() { s.occupy(ctx, room, nil) }) })
		stop()
		served <- err
	}()
	select {
	case <-ctx.Done():
	case <-s.drainBegun:
	}
	s.hall.Shut(errShuttingDown)
	matches.Wait()
	closeDoor()
	return cmp.Or(<-served, s.hall.Close())
}

// occupy runs a match in a room, and opens it first if there is none. Its failure is the end of it and of nothing else.
func (s *server[W, I]) occupy(ctx context.Context, room *hall.Room, m *match[W, I]) {
	log := s.log.With("match", room.Number)
	var err error
	if m == nil {
		m, err = s.newMatch(ctx, room)
	}
	if err == nil {
		if m.listed != nil {
			log = log.With("code", m.listed.Invitation().Match)
		}
		log.Info("match opened")
		err = m.run(ctx)
	}
	room.Vacate(err != nil)
	err = s.explain(log, err)
	if err == nil {
		log.Info("match closed")
	} else if ctx.Err() == nil {
		log.Error("match failed", "cause", err)
	}
}

// attend is the clerk of a match in a hall.
func (m *match[W, I]) attend() {
	m.prospect = m.room.Attend(m.authority)
	if m.prospect.Over {
		m.end(nil)
	}
}

// matches returns the matches that are open, in order of number. Any goroutine may call it.
func (s *server[W, I]) matches() []*match[W, I] {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.open)
}

// register puts the match among the server's, until it closes.
func (m *match[W, I]) register() {
	s := m.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open = append(s.open, m)
	slices.SortFunc(s.open, func(a, b *match[W, I]) int { return cmp.Compare(a.number, b.number) })
	m.closers = append(m.closers, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open = slices.DeleteFunc(s.open, func(other *match[W, I]) bool { return other == m })
	})
}

func (s *server[W, I]) announceMatches() {
	if s.hall != nil {
		s.say("Up to %d matches open as players come. To meet in one, add ?match=NUMBER to the link.", s.flags.Matches)
	}
}
