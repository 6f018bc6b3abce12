package client

import (
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
	"github.com/riposte-net/riposte/internal/engine/world"
)

// draw fills the view's world.
func (s *session) draw(elapsed float64) {
	w, v := s.client.Viewed, &s.client.View
	for _, t := range w.Tables {
		t.Gone = t.Gone[:0]
		for _, track := range s.received.Tracks(t.Number) {
			s.drawTrack(t, track)
		}
		for row := range t.Unloaded {
			if !s.predictor.predicts(t, row.Identity) { // it went so long ago that its track has too
				t.Depart(row, false)
			}
		}
	}
	if s.predictor.active {
		s.predictor.draw(v.Now-float64(v.Tick), s.rules.Duration(elapsed))
	}
	w.Sweep(v.Me)
	v.MissedEvents = s.client.events.Fire(s.number, v.Remote, w.Fire)
	w.Turn.Tick = v.Tick
}

// drawTrack loads one slot's row into the view, unless it is predicted.
func (s *session) drawTrack(t *store.Table, track *replica.Track) {
	v, values := &s.client.View, s.client.Viewed.Values[:len(t.Columns)]
	identity, state := s.received.Draw(values, t.Number, track, v.Remote)
	present := state == replica.Present
	if old := t.At(int(track.Slot)); old != nil && !s.predictor.predicts(t, old.Identity) && (!present || old.Identity != identity) {
		t.Depart(old, state != replica.Absent)
	}
	if present && !s.predictor.predicts(t, identity) {
		s.client.Viewed.DrawAhead(t, values, v.Remote, v.Ahead, s.drawer(t, track, identity))
		t.Load(track.Slot, identity, values)
	}
}

// drawer returns a function that draws one row at any moment, and reports whether it is there.
func (s *session) drawer(t *store.Table, track *replica.Track, row replica.Identity) func([]int64, float64) bool {
	return func(values []int64, moment float64) bool {
		identity, state := s.received.Draw(values, t.Number, track, moment)
		return state == replica.Present && identity == row
	}
}

// Drawn is a client's look into the past, which for any viewer is its own.
func (d driver) Drawn(w *world.World, t *store.Table, row *store.Row, viewer world.PlayerID, lag world.Lag, values []int64) bool {
	s, moment := d.attached, float64(w.Turn.Tick)-lag.Ticks()
	values = values[:len(t.Columns)]
	track, identity := s.received.Track(t.Number, row.Slot), row.Identity
	if row.Slot == store.NoSlot {
		track, identity = s.trackOf(t, row.ID, int64(moment), values)
	}
	return track != nil && !t.PredictedBy(uint32(viewer), identity) &&
		w.DrawRow(t, values, moment, lag.Ahead().Ticks(), s.drawer(t, track, identity))
}

// trackOf finds the row that had an id at a tick. It looks through the whole table for one that a player spawned.
func (s *session) trackOf(t *store.Table, id uint64, tick int64, values []int64) (*replica.Track, replica.Identity) {
	tracks := s.received.Tracks(t.Number)
	if slot := store.SlotIn(id); slot != store.NoSlot {
		tracks = []*replica.Track{s.received.Track(t.Number, slot)}
	}
	for _, track := range tracks {
		if track == nil {
			continue
		}
		identity, state := s.received.At(values, t.Number, track, tick)
		if state == replica.Present && store.IDOf(t.Number, track.Slot, identity) == id {
			return track, identity
		}
	}
	return nil, replica.Identity{}
}

// Latest looks through the whole table, since a predicted row does not know its slot.
func (d driver) Latest(t *store.Table, row *store.Row, values []int64) bool {
	s := d.attached
	for _, track := range s.received.Tracks(t.Number) {
		if row.Slot == store.NoSlot || row.Slot == track.Slot {
			if identity, ok := s.received.Newest(values[:len(t.Columns)], t.Number, track); ok && identity == row.Identity {
				return true
			}
		}
	}
	return false
}
