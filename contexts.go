package riposte

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
)

// Prediction is what Game.Predict and Game.Advance work with. It may change only the rows that Player owns, and those
// of shared tables. On a client, the other rows are as the newest snapshot had them. In Advance, Player is 0.
type Prediction[W any] struct {
	World  *W
	Player PlayerID
	Tick   Tick
	// Lag is how far behind this tick the player's screen drew the others.
	Lag Lag

	dice dice
}

// Rand returns chance that is the same for this player and tick on their client and on the authority. The player can
// know it ahead, so use it for spread and not for secrets. Its NormFloat64 and ExpFloat64 differ between processors.
func (p *Prediction[W]) Rand() *rand.Rand { return p.dice.source() }

// begin readies the context and its world for one call of Predict.
func (p *Prediction[W]) begin(w *instance[W], seed uint64, player PlayerID, tick Tick, lag Lag) *Prediction[W] {
	p.World, p.Player, p.Tick, p.Lag = &w.state, player, tick, lag
	p.dice.seed(seed, player, tick)
	w.tick = tick
	w.enter(predicting, player)
	return p
}

// Sim is what Game.Step, Join and Leave work with. It may change anything.
type Sim[W, I any] struct {
	World *W
	Tick  Tick

	authority *Authority[W, I]
	dice      dice
}

// Rand returns chance that no player can know. It repeats for the same AuthorityConfig.Seed.
func (s *Sim[W, I]) Rand() *rand.Rand { return s.dice.source() }

// Input returns a player's input for this tick.
func (s *Sim[W, I]) Input(id PlayerID) (in I) {
	if seat := s.authority.seatOf(id); seat != nil {
		in = seat.input
	}
	return in
}

// Lag returns how far behind this tick a player's screen drew the others, for SeenBy.
func (s *Sim[W, I]) Lag(id PlayerID) Lag {
	if seat := s.authority.seatOf(id); seat != nil {
		return seat.lag
	}
	return 0
}

// Players ranges over the players, in order of seat.
func (s *Sim[W, I]) Players() iter.Seq[Player] { return s.authority.world.listed(false) }

// Player returns a player or a spectator, and whether they have a seat.
func (s *Sim[W, I]) Player(id PlayerID) (Player, bool) { return s.authority.world.findPlayer(id) }

// View is the world as one player sees it in one frame. It is read-only, and valid until the next frame.
type View[W any] struct {
	World *W
	Me    PlayerID
	// Tick is the newest tick that has had the player's input.
	Tick Tick
	// Now is the moment, in ticks, at which the player's own rows are drawn: a fraction past Tick.
	Now float64
	// Remote is the earlier moment at which the other rows are drawn.
	Remote float64
	// Ahead is how many ticks past Remote the extrapolated tables are drawn. It is 0 unless the client extrapolates.
	Ahead float64
	// Spectator is set if Me only watches, and has no rows.
	Spectator bool
	// MissedEvents is set in a frame before which some events were dropped: those of a level that the player was away
	// from when it ended, or the oldest of too many that had waited for them. The rows are whole all the same.
	MissedEvents bool
	// DroppedCommands counts the player's commands that, as of this frame, are known never to reach the rules, because
	// their level ended first or the seat was lost in a migration.
	DroppedCommands int

	world   *world
	notices []Notice
	dice    dice
}

// Players ranges over the players, in order of seat.
func (v *View[W]) Players() iter.Seq[Player] { return v.world.listed(false) }

// Player returns a player or a spectator, and whether they have a seat.
func (v *View[W]) Player(id PlayerID) (Player, bool) { return v.world.findPlayer(id) }

// Spectators ranges over those who watch, in order of seat.
func (v *View[W]) Spectators() iter.Seq[Player] { return v.world.listed(true) }

// Notices returns who came and went in this frame.
func (v *View[W]) Notices() []Notice {
	v.notices = v.world.appendNotices(v.notices[:0])
	return v.notices
}

// Rand returns chance for a bot. It repeats for the same match, player and tick.
func (v *View[W]) Rand() *rand.Rand { return v.dice.source() }

// dice is chance that is a function of a seed, a player and a tick, so it has no state to save or to roll back.
type dice struct {
	pcg  rand.PCG
	rand *rand.Rand
}

func (d *dice) seed(seed uint64, player PlayerID, tick Tick) {
	// Odd multipliers spread neighbouring ticks and players over the generator's whole state.
	d.pcg.Seed(seed^uint64(tick)*0x9e3779b97f4a7c15, (seed+uint64(player)<<32+uint64(tick))*0xd1342543de82ef95)
}

// state returns what pcg.Seed takes to carry on from here.
func (d *dice) state(scratch []byte) [2]uint64 {
	b, _ := d.pcg.AppendBinary(scratch[:0]) // it cannot fail
	return [2]uint64{binary.BigEndian.Uint64(b[len(b)-16:]), binary.BigEndian.Uint64(b[len(b)-8:])}
}

func (d *dice) source() *rand.Rand {
	if d.rand == nil {
		d.rand = rand.New(&d.pcg)
	}
	return d.rand
}
