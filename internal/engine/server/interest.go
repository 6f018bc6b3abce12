package server

import (
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
	"github.com/riposte-net/riposte/internal/engine/world"
)

// A survey is the viewers for whom Game.Interest runs.
type survey struct {
	world   *world.World
	waiting []world.PlayerID
	serve   func(world.PlayerID)
}

func (s *survey) Next() world.PlayerID {
	if len(s.waiting) == 0 {
		return 0
	}
	s.world.Enter(world.Surveying, s.waiting[0])
	return s.waiting[0]
}

func (s *survey) Serve() {
	id := s.waiting[0]
	s.waiting = s.waiting[1:]
	s.world.Enter(world.Viewing, 0)
	s.serve(id)
}

// runInterest runs Game.Interest for some viewers, and calls serve when each one's interests are ready.
func (m *Match) runInterest(viewers []world.PlayerID, serve func(world.PlayerID)) {
	w, s := m.World, &m.snapshots.survey
	*s = survey{w, viewers, serve}
	w.Enter(world.Viewing, 0)
	w.Game.Interest(s, m.state.Tick)
	for s.Next() != 0 {
		s.Serve()
	}
	w.Enter(world.Ruling, 0)
}

// takeInterests returns, by table, what a viewer has been shown and what they own.
func (m *Match) takeInterests(viewer world.PlayerID) [][]replica.Interest {
	all := m.snapshots.snapshot.Interests
	for _, t := range m.World.Tables {
		all[t.Number] = m.interestsIn(t, viewer)
	}
	return all
}

func (m *Match) interestsIn(t *store.Table, viewer world.PlayerID) []replica.Interest {
	if t.Shown == nil {
		return m.history.All(t.Number)
	}
	for row := t.NextOwned(uint32(viewer), 0); row != nil; row = t.NextOwned(uint32(viewer), row.ID+1) {
		t.Shown.Add(replica.Interest{Slot: row.Slot, Weight: 1})
	}
	return t.Shown.Take()
}

// Interests returns, by table, what a player would be sent now, or nil if they have no connection.
func (m *Match) Interests(id world.PlayerID) (all [][]replica.Interest) {
	if s := m.seatOf(id); s != nil && s.peer != nil {
		m.runInterest([]world.PlayerID{id}, func(id world.PlayerID) { all = m.takeInterests(id) })
	}
	return all
}
