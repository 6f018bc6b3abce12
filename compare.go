package riposte

import (
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Compare returns nil if a client's latest view is exactly its player's part of the live world, and otherwise names the
// first difference. It is for tests, once the match has been paused for a while.
//
// A client draws ahead even then. So the rows that it predicts must be the authority's after the inputs since the last
// snapshot, and those that it extrapolates must be the authority's moved on by their rule.
func (a *Authority[W, I]) Compare(c *Client[W, I]) error {
	if err := c.Err(); err != nil {
		return err
	}
	s := c.session
	if s == nil || c.viewed.level.hash != a.world.level.hash || a.seatOf(s.me) == nil || a.seatOf(s.me).peer == nil {
		return errors.New("the client is not playing the authority's level")
	}
	want, err := a.game.newWorld(a.rules, new(mistakes))
	if err != nil {
		return err
	}
	a.survey([]PlayerID{s.me}, func(id PlayerID) { a.copySent(&want.world, id, &c.viewed.world) })
	var present, next store.Frame
	if s.active {
		s.load(s.received, s.confirmed)
		err = compareWorlds("prediction", &c.predicted.world, &want.world, s.me)
		s.predictAgain(&present, &next)
	}
	if err != nil {
		return err
	}
	s.drawStill(&want.world)
	present.Draw(want.tables, &next, s.now-float64(s.view.Tick), &s.fade, want.values)
	want.sweep(s.me)
	return compareWorlds("view", &c.viewed.world, &want.world, s.me)
}

// copySent fills a world with the rows that a player is sent. They may lack one on the fringe, so it is copied only if
// their view has it.
func (a *Authority[W, I]) copySent(into *world, to PlayerID, view *world) {
	for n, t := range a.world.tables {
		for _, i := range a.interests(t, to) {
			if row := t.At(int(i.Slot)); row != nil && (!i.Fringe || view.tables[n].Find(row.ID) != nil) {
				into.tables[n].Load(row.Slot, row.Identity, asSentTo(to, t, row))
			}
		}
	}
	into.sweep(to)
}

func asSentTo(viewer PlayerID, t *store.Table, row *store.Row) []int64 {
	form := t.Forms[schema.Everyone]
	if PlayerID(row.Owner) == viewer {
		form = t.Forms[schema.Owner]
	}
	values, sent := valuesOf(t, row), make([]int64, len(form.Columns))
	form.Project(sent, values)
	form.Expand(values, sent)
	return values
}

func valuesOf(t *store.Table, row *store.Row) []int64 {
	values := make([]int64, len(t.Columns))
	t.Pack(values, row.Data)
	return values
}

// predictAgain runs from the snapshot that has just been loaded, and gives the two frames between which the player's
// rows should be drawn. It leaves the client's own prediction as it was.
func (p *predictor[W, I]) predictAgain(present, next *store.Frame) {
	p.capture(present)
	for tick := p.confirmed + 1; tick <= p.inputs.Tick(); tick++ {
		p.run(p.inputs.At(tick), present)
	}
	p.run(p.inputs.Pending(), next)
	p.present.Restore(p.world.tables, uint32(p.me))
}

// drawStill draws the rows that are not predicted, in a world in which none has moved for a while.
func (s *session[W, I]) drawStill(w *world) {
	for n, t := range w.tables {
		for row := t.Next(0); row != nil; row = t.Next(row.Slot + 1) {
			if drawn := s.viewed.tables[n]; !s.predicts(drawn, row.Identity) {
				still := valuesOf(t, row)
				values := slices.Clone(still)
				s.viewed.drawAhead(drawn, values, s.view.Remote, s.view.Ahead, func(into []int64, _ float64) bool {
					copy(into, still)
					return true
				})
				t.Load(row.Slot, row.Identity, values)
			}
		}
	}
}

func compareWorlds(what string, got, want *world, me PlayerID) error {
	for n, t := range want.tables {
		if err := compareTables(got.tables[n], t, me); err != nil {
			return fmt.Errorf("%s, in the %s: %w", t.Name, what, err)
		}
	}
	return nil
}

func compareTables(got, want *store.Table, me PlayerID) error {
	for row := range want.Rows(uint32(me)) {
		held := got.Find(row.ID)
		if held == nil || held.Identity != row.Identity {
			return fmt.Errorf("the client lacks the row %#x", row.ID)
		}
		has := valuesOf(got, held)
		for k, value := range valuesOf(want, row) {
			if has[k] != value {
				return fmt.Errorf("%s is %d steps on the client and %d by the authority, in the row %#x",
					want.Columns[k].Name, has[k], value, row.ID)
			}
		}
	}
	if extra := got.Len() - want.Len(); extra != 0 {
		return fmt.Errorf("the client has %d rows that are gone, or that it may not see", extra)
	}
	return nil
}
