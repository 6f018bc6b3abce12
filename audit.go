package riposte

import (
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// An auditor looks for the mistakes that a running match cannot see, by running the rules on copies of the world. It
// changes nothing in the match.
type auditor[W, I any] struct {
	*Authority[W, I]
	findings mistakes

	twin    *instance[W] // is what a client's world would be, if it were told everything
	context Prediction[W]
	owner   uint32 // of the rows that the twin has spawned
	first   store.Frame
	other   store.Frame
	gaps    []store.Difference

	turn   int // the seat that is audited next
	credit int // in rows

	stalls store.Stalls
}

// auditRate is the rows that a tick may copy for each trial, so that a large world is audited less often.
const auditRate = 48

func newAuditor[W, I any](a *Authority[W, I], report func(error)) (*auditor[W, I], error) {
	twin, err := a.game.newWorld(a.rules, new(mistakes))
	if err != nil {
		return nil, err
	}
	twin.past = a.drawnBy
	twin.latest = func(t *store.Table, r *store.Row, values []int64) bool { t.Pack(values, r.Data); return true }
	twin.signal = func(*signalLine, PlayerID, PlayerID, []byte) {}
	return &auditor[W, I]{Authority: a, findings: mistakes{report: report}, twin: twin, gaps: make([]store.Difference, 1)}, nil
}

// chosen returns the seat whose Predict is to be audited in this tick, or nil.
func (u *auditor[W, I]) chosen() *seat[I] {
	u.credit = min(u.credit, 0) + auditRate
	if u.credit <= 0 || u.game.Predict == nil {
		return nil
	}
	for _, t := range u.world.tables {
		u.credit -= t.Len()
	}
	for range u.maxPlayers {
		u.turn = (u.turn + 1) % u.maxPlayers
		if u.seats[u.turn].id != 0 {
			return &u.seats[u.turn]
		}
	}
	return nil
}

// predict runs Predict for a seat, after trying it on the same world: twice as it is, and once without what the player
// is not sent.
func (u *auditor[W, I]) predict(s *seat[I]) {
	u.try(s, &u.first, nil)
	u.try(s, &u.other, nil)
	unsteady := u.difference(s)
	if unsteady != "" {
		u.findings.add(unsteady, "came out differently when Predict ran twice on one world, so it reads the clock, "+
			"math/rand, a map's order or a variable outside the world: use Prediction.Tick and Rand, and keep state in rows")
	} else {
		u.try(s, &u.other, func(*schema.Column) bool { return true })
		if u.difference(s) != "" {
			u.blame(s)
		}
	}
	u.Authority.predict(s)
	u.mirror(s, nil)
	u.other.Capture(u.twin.tables, uint32(s.id), u.twin.mistakes.clamped)
	if field := u.difference(s); field != "" && unsteady == "" {
		u.findings.add(field, "depends on what only the authority has, such as a Memory, a Saved, a Scratch that Step "+
			"fills, a command or another player's event: keep what Predict reads in rows, or do this in Step")
	}
}

// blame hides one field at a time, to name the one that Predict reads.
func (u *auditor[W, I]) blame(s *seat[I]) {
	field, secret := u.difference(s), "a field"
	for _, t := range u.world.tables {
		for i := range t.Columns {
			if c := &t.Columns[i]; c.Audience != schema.Everyone {
				u.try(s, &u.other, func(hidden *schema.Column) bool { return hidden.Name == c.Name })
				if u.difference(s) != "" {
					secret = c.Name
				}
			}
		}
	}
	u.findings.add(field, fmt.Sprintf("depends on %s, which Predict reads where its player is not sent it: "+
		"send that field, or do this in Step", secret))
}

func (u *auditor[W, I]) try(s *seat[I], into *store.Frame, hides func(*schema.Column) bool) {
	u.mirror(s, hides)
	u.game.Predict(u.context.begin(u.twin, u.publicSeed, s.id, u.tick+1, s.lag), s.input)
	into.Capture(u.twin.tables, uint32(s.id), u.twin.mistakes.clamped)
}

// mirror copies the world into the twin, less those of the player's unsent fields that hides picks.
func (u *auditor[W, I]) mirror(s *seat[I], hides func(*schema.Column) bool) {
	twin := u.twin
	twin.me, twin.level.value, twin.clock = s.id, u.world.level.value, u.world.clock
	empty(twin.events)
	for i, t := range twin.tables {
		t.Mirror(u.world.tables[i], u.owner)
		if hides != nil && slices.ContainsFunc(t.Columns, isSecret) {
			t.Conceal(uint32(s.id), hides, twin.values)
		}
	}
	u.owner = uint32(s.id)
}

func isSecret(c schema.Column) bool { return c.Audience != schema.Everyone }

// difference names a field or a table in which the two frames differ, as the player would see them.
func (u *auditor[W, I]) difference(s *seat[I]) string {
	gaps := u.first.Differ(u.gaps[:0], u.twin.tables, &u.other, uint32(s.id))
	switch {
	case len(gaps) == 0:
		return ""
	case gaps[0].Column == store.WholeRow:
		return u.twin.tables[gaps[0].Table].Name
	}
	return gaps[0].Field(u.twin.tables)
}
