package riposte

import (
	"iter"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Survey is what Game.Interest works with. The world is read-only, but for its [Scratch] fields.
//
//	func interest(s *riposte.Survey[World]) {
//		for viewer := range s.Viewers() {
//			me, _ := s.World.Players.Get(viewer)
//			for id, m := range s.World.Monsters.All() {
//				if d := m.Pos.Dist(me.Pos); d < 110 {
//					s.World.Monsters.Show(id, riposte.Relevance{Weight: 1 / (1 + d), Fringe: d > 100})
//				}
//			}
//		}
//	}
//
// Package interest has a grid, a frustum and lines of sight for worlds that are too large for such a loop.
type Survey[W any] struct {
	World *W
	Tick  Tick

	world   *world
	waiting []PlayerID
	serve   func(PlayerID)
}

// Relevance says how much a row matters to a viewer. The zero value is an ordinary row.
type Relevance struct {
	// Weight is the row's share when the link cannot carry every change. A waiting row's claim grows by its weight at
	// each snapshot, so twice the weight is sent twice as often, and every row's turn comes. The default is 1.
	Weight float64
	// Every sends the row's changes in only one snapshot of so many, at most 256. The client draws its Lerp fields
	// that much later, so that they move smoothly and never overshoot. Powers of two cost the least, since viewers
	// then share coded rows. The default is 1.
	Every int
	// Fringe keeps the row in view if it is there, and does not bring it there. Use it for a band at the edge of the
	// view, so that a row on the edge does not come and go. A row that is only ever on the fringe is never sent.
	Fringe bool
}

// leastWeight keeps a claim growing, however small a weight the game gives.
const leastWeight = 1e-30

// Viewers ranges over the players who are due a snapshot or an event. What the loop's body shows is for that player,
// and rows that they own are always shown, at the full rate. Range over it once: a player whom the loop does not reach gets only
// their own rows of the filtered tables.
func (s *Survey[W]) Viewers() iter.Seq[PlayerID] { return s.viewers }

func (s *Survey[W]) viewers(yield func(PlayerID) bool) {
	for more := true; more && len(s.waiting) > 0; {
		id := s.waiting[0]
		s.waiting = s.waiting[1:]
		s.world.enter(surveying, id)
		more = yield(id)
		s.world.enter(viewing, 0)
		s.serve(id)
	}
}

// survey runs Game.Interest for some viewers, and calls serve when each one's interests are ready.
func (a *Authority[W, I]) survey(viewers []PlayerID, serve func(PlayerID)) {
	s := &a.surveyor
	s.Tick, s.waiting, s.serve = a.tick, viewers, serve
	a.world.enter(viewing, 0)
	if a.game.Interest != nil {
		a.game.Interest(s)
	}
	s.viewers(func(PlayerID) bool { return true })
	a.world.enter(ruling, 0)
}

// interests returns what a viewer has been shown of a table.
func (a *Authority[W, I]) interests(t *store.Table, viewer PlayerID) []replica.Interest {
	if t.Shown == nil {
		return a.history.All(t.Number)
	}
	for row := t.NextOwned(uint32(viewer), 0); row != nil; row = t.NextOwned(uint32(viewer), row.ID+1) {
		t.Shown.Add(replica.Interest{Slot: row.Slot, Weight: 1})
	}
	return t.Shown.Take()
}

func (r *rows[T]) filter(secret bool) {
	if r.world.configurable(r.table.Name) {
		r.table.Shown, r.table.Secret = new(replica.Selection), secret
	}
}

func (r *rows[T]) show(slot int32, found bool, relevance Relevance) {
	if r.world.phase != surveying || r.table.Shown == nil {
		r.misshown()
		return
	}
	weight := float32(1)
	if relevance.Weight > 0 {
		weight = float32(relevance.Weight) + leastWeight
	}
	if skip := uint8(min(max(relevance.Every, 1), 256) - 1); found {
		r.table.Shown.Add(replica.Interest{Slot: slot, Weight: weight, Skip: skip, Fringe: relevance.Fringe})
	}
}

func (r *rows[T]) misshown() {
	problem := "was shown outside a loop over Survey.Viewers in Game.Interest"
	if r.table.Shown == nil {
		problem = "was shown, and goes to everyone anyway: call its Filter in Game.Configure"
	}
	r.world.mistakes.add(r.table.Name, problem)
}

// Filter makes the table's rows reach a player only if Game.Interest shows them. Nothing that a player is sent depends
// on the values of the others. Call it from Game.Configure.
func (t *Table[T]) Filter() { t.rows.filter(true) }

// FilterForBandwidth is Filter for rows that are no secret. They are compressed once for all who see them, which costs a
// large match less, in a code that everyone is sent and that may quote any row. OwnerOnly and AuthorityOnly still hold.
func (t *Table[T]) FilterForBandwidth() { t.rows.filter(false) }

// Show puts a row in the present viewer's snapshot. Call it from Game.Interest. A row that is shown twice, as for a
// team that shares its sight, gets the larger Weight and the smaller Every, and is on the Fringe only if both say so.
func (t *Table[T]) Show(id ID, relevance Relevance) {
	slot, found := t.rows.table.SlotOf(uint64(id))
	t.rows.show(slot, found, relevance)
}

// Gone ranges over the other players' and nobody's rows that a view had in its last frame and no longer has, each with
// whether it was seen to be destroyed. A row that left sight was not, nor one that went while no frames were drawn.
func (t *Table[T]) Gone() iter.Seq2[ID, bool] { return t.gone }

func (t *Table[T]) gone(yield func(ID, bool) bool) {
	for _, g := range t.rows.table.Gone {
		if !yield(ID(g.ID), g.Destroyed) {
			return
		}
	}
}

// Filter makes a player's row reach others only if Game.Interest shows it, like [Table.Filter]. Call it from
// Game.Configure.
func (p *PerPlayer[T]) Filter() { p.rows.filter(true) }

// FilterForBandwidth is Filter for rows that are no secret, like [Table.FilterForBandwidth].
func (p *PerPlayer[T]) FilterForBandwidth() { p.rows.filter(false) }

// Show puts a player's row in the present viewer's snapshot. Call it from Game.Interest.
func (p *PerPlayer[T]) Show(id PlayerID, relevance Relevance) {
	slot, found := int32(id.Seat()), ofPlayer(p.rows.table, id) != nil
	p.rows.show(slot, found, relevance)
	if roster := &p.rows.world.roster.rows; roster.table.Shown != nil {
		roster.show(slot, found, relevance)
	}
}

// Filter makes an event reach a player only if reaches says so at the end of the event's tick, or if it is from them or
// for them, whatever rows it names. Call it from Game.Configure, with a function that reads the world given there.
func (e *Events[T]) Filter(reaches func(player PlayerID, tick Tick, event T) bool) {
	if e.stream.world.configurable(e.stream.Name) {
		e.stream.reaches = func(player PlayerID, it *streamItem) bool {
			return reaches(player, e.stream.world.tick, *(*T)(it.data))
		}
	}
}
