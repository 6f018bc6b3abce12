package riposte

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
)

// After a restore, the match waits up to maxGather for its people, and they count as away after maxAbsence of play.
const maxGather, maxAbsence = 750 * time.Millisecond, 5 * time.Second

// ErrCheckpoint is matched by the error for a checkpoint that is damaged, or of another game.
var ErrCheckpoint = errors.New("the checkpoint cannot be restored")

// Restore carries a match on from a checkpoint of an [Authority] or a [Client]. That decides MaxPlayers, Grace, the lag
// settings and Seed in place of the config, and Successors unless the config has some.
//
// The match's clock stands until its people have come, for 750 ms at most. Those who take over 5 seconds more are
// away, as the last host's own player is at once.
//
// A checkpoint may come from another player's machine. Restore refuses one that breaks the library's rules or the
// ranges of Describe. It cannot know the game's: a field that is used as an index must be checked where it is used.
func Restore[W, I any](game *Game[W, I], data []byte, config AuthorityConfig) (*Authority[W, I], error) {
	a, err := NewAuthority(game, config)
	if err != nil {
		return nil, err
	}
	a.world.results.offset, err = drawResultOffset(config.Rand)
	if err != nil {
		return nil, err
	}
	l, err := a.load(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	a.fork = a.tick
	a.estate.wanted, a.estate.gathering = cmp.Or(config.Successors, a.estate.wanted), true
	for i := range a.seats {
		if s := &a.seats[i]; s.id != 0 && !s.bot {
			a.expect(s)
		}
	}
	a.loadEvents(l)
	return a, nil
}

// expect keeps a seat as it was, with the player's controls coming to rest.
func (a *Authority[W, I]) expect(s *seat[I]) {
	s.inputs, s.events = input.NewInbox(a.rules.inputRules, int64(a.tick)), a.events.NewBacklog(uint32(s.id))
	a.rules.input.Pack(a.world.values, unsafe.Pointer(&s.input))
	s.inputs.Assume(a.world.values)
	if s.role == Hosting {
		s.role = Guest
		a.setAway(s, true)
	} else if s.awayUntil == 0 {
		s.expectedUntil = a.tick + 1 + Tick(a.rules.ticks(maxAbsence))
	}
}

// rehearse replaces the world and the books with what a checkpoint gives, and keeps only the connections.
func (a *Authority[W, I]) rehearse() {
	w := a.world
	data, err := a.Checkpoint()
	if err == nil {
		level, results, seats := w.level, w.results, slices.Clone(a.seats)
		clear(a.seats)
		a.tick, a.secretSeed, a.publicSeed = 0, 0, 0
		err = a.game.reset(w, a.rules, w.mistakes)
		w.level = level // it is read-only, and slow to open
		_, failed := a.load(data)
		err = errors.Join(err, failed)
		w.results.safe, w.results.offset = results.safe, results.offset
		for i, old := range seats {
			s := &a.seats[i]
			s.peer, s.inputs, s.expectedUntil, s.lag, s.seen = old.peer, old.inputs, old.expectedUntil, old.lag, old.seen
			s.events, s.queue, s.level = old.events, old.queue, old.level
			s.Addr, s.Ticket, s.Returning = old.Addr, old.Ticket, old.Returning
		}
	}
	if err != nil {
		w.mistakes.add("a rehearsal", "failed: "+err.Error())
	}
}

func (a *Authority[W, I]) load(data []byte) (*loader, error) {
	if a.recorder == nil {
		a.recorder = newRecorder(&a.world.world)
	}
	image, level, err := unseal(data)
	if err == nil {
		err = a.recorder.image.Schema.Match(image.Schema)
	}
	if err != nil {
		return nil, err
	}
	l := &loader{recorder: a.recorder, from: image, world: &a.world.world}
	if err := a.loadMatch(l); err != nil {
		return nil, err
	}
	if err := errors.Join(l.loadLevel(level), l.loadWorld()); err != nil {
		return nil, err
	}
	a.bans.load(l)
	return l, a.loadSeats(l)
}

func (a *Authority[W, I]) loadMatch(l *loader) error {
	_, values, ok := l.from.Row(matchTable, 0)
	if !ok {
		return errors.New("it lacks the match's settings")
	}
	m := l.match.unpack(values)
	if m.maxPlayers > a.rules.maxPlayers || m.maxLag > a.rules.lag(maxMaxLag) || l.from.Tick > replica.MaxTick/2 {
		return errors.New("its settings are past the game's limits")
	}
	a.tick, a.secretSeed, a.publicSeed, a.paused = Tick(l.from.Tick), m.secretSeed, m.publicSeed, m.paused
	a.maxPlayers, a.estate.wanted, a.grace, a.maxLag = m.maxPlayers, m.successors, m.grace, m.maxLag
	a.world.results.count = m.results
	a.attach()
	a.prepare()
	a.sim.dice.pcg.Seed(m.dice[0], m.dice[1])
	for n := range a.seats {
		identity, _, _ := l.from.Row(seatTable, n)
		id := PlayerID(identity.Owner)
		if id != 0 && (id.Seat() != n || a.maxPlayers <= n && n < a.rules.maxPlayers) {
			return fmt.Errorf("player %d is in seat %d", id, n)
		}
		l.seats = append(l.seats, id)
	}
	return nil
}

func (a *Authority[W, I]) loadSeats(l *loader) error {
	for n, id := range l.seats {
		_, values, ok := l.from.Row(seatTable, n)
		if !ok {
			continue
		}
		record, s := l.seat.unpack(values), &a.seats[n]
		s.uses = record.uses
		if id == 0 {
			continue
		}
		row := (*seatRow)(a.world.roster.rows.table.At(n).Data)
		row.name, row.away = Printable(row.name, maxPlayerName), record.awayUntil != 0
		s.id, s.bot, s.awayUntil, s.commands = id, row.bot, record.awayUntil, record.commands
		s.Key, s.tab, s.Name, s.Spectator = record.key, record.tab, row.name, n >= a.rules.maxPlayers
		if record.hosting {
			s.role = Hosting
		}
		if _, values, ok := l.from.Row(inputTable, n); ok {
			a.rules.input.Unpack(unsafe.Pointer(&s.input), values)
		}
		if s.bot && (s.Spectator || a.game.Bot == nil) {
			return fmt.Errorf("it has a bot in seat %d, which needs a player's seat and Game.Bot", n)
		}
	}
	return nil
}
