package riposte

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/engine/replay"
)

// Why a file cannot be played.
var (
	// ErrNotReplay is a file of some other kind, or an empty one.
	ErrNotReplay = replay.ErrNotReplay
	// ErrReplayFormat is a file from a later version of this library.
	ErrReplayFormat = replay.ErrFormat
	// ErrReplayDamaged is a file that lacks even its first second, or holds what no match could have.
	ErrReplayDamaged = replay.ErrDamaged
	// ErrReplaySchema is a file of another game, or of a version of this one whose world or events have other fields.
	ErrReplaySchema = errors.New("the replay does not fit this game")
)

// ReplayInfo describes a [Replay].
type ReplayInfo struct {
	// First and Last are the ticks that it holds.
	First, Last Tick
	TickRate    int
	// Complete is set unless the recording was cut off, as by a crash or a full disk.
	Complete bool
	// SameRules is set if the rules have not changed since. It plays either way.
	SameRules bool
}

// Replay plays what [Authority.Record] wrote. It runs none of the rules: the file holds what happened.
type Replay[W any] struct {
	playback
	view View[W]
}

// NewReplay opens a recording, and keeps data, which must not change. One that is cut off or damaged opens up to its
// last whole second.
func NewReplay[W, I any](game *Game[W, I], data []byte) (*Replay[W], error) {
	_, w, err := game.compile(ignore)
	if err != nil {
		return nil, err
	}
	file, err := replay.Open(data)
	if err != nil {
		return nil, err
	}
	r := &Replay[W]{view: View[W]{World: &w.state, world: &w.world}}
	if err := r.open(file, &w.world); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrReplaySchema, err)
	}
	return r, nil
}

// Info describes the recording.
func (r *Replay[W]) Info() ReplayInfo {
	f := r.file
	return ReplayInfo{
		First: Tick(f.First), Last: Tick(f.Last), TickRate: f.TickRate, Complete: f.Complete,
		SameRules: f.Rules == r.world.rules.version,
	}
}

// maxStride is the furthest that a frame may be past the last one, and not be a seek.
const maxStride = 2 * time.Second

// Frame returns the view at a moment, in ticks, which is brought within the recording. It is a player's if they have a
// seat then, and otherwise that of a spectator whose Me is 0.
//
// The view holds the authority's every row and field, whatever Game.Interest and the audiences would hide, and every
// event that was not for one other player. A frame up to two seconds past the last fires the events between them. Any
// other is a seek, and fires none. Commands and signals that are sent through the view go nowhere.
func (r *Replay[W]) Frame(moment float64, as PlayerID) (*View[W], error) {
	if first := float64(r.file.First); !(moment >= first) { // or is NaN
		moment = first
	}
	moment = min(moment, float64(r.file.Last))
	w, v, tick := r.world, &r.view, Tick(moment)
	if err := r.show(tick, moment-float64(tick), as); err != nil {
		return nil, err
	}
	player, seated := w.findPlayer(as)
	v.Me, v.Spectator = player.ID, !seated || player.Spectator
	v.Tick, v.Now, v.Remote = tick, moment, moment
	v.dice.seed(0, v.Me, tick)
	w.me, w.tick, w.clock = v.Me, tick, w.rules.duration(moment)
	w.enter(viewing, v.Me)
	return v, nil
}

// Hash returns what [Authority.Hash] did at the end of a tick. It does not disturb the frames.
func (r *Replay[W]) Hash(tick Tick) (uint64, error) {
	if r.hashed == nil {
		r.hashed = r.file.NewReader()
	}
	if err := r.hashed.MoveTo(int64(tick)); err != nil {
		return 0, err
	}
	return r.hashed.Image().Hash(), nil
}

// matchTables returns the numbers in a file of a game's tables of one role, or how they differ.
func matchTables(file, game *replay.Header, role replay.Role) (numbers []int, err error) {
	wanted := slices.DeleteFunc(slices.Clone(game.Tables), func(t replay.Table) bool { return t.Role != role })
	for number, t := range file.Tables {
		if t.Role != role {
			continue
		}
		if len(wanted) == 0 || t.Name != wanted[0].Name || t.Limit != wanted[0].Limit ||
			!slices.Equal(t.Columns, wanted[0].Columns) {
			return nil, fmt.Errorf("it is from another version of %s, in which %.64q differs", game.Game, t.Name)
		}
		numbers, wanted = append(numbers, number), wanted[1:]
	}
	if len(wanted) > 0 {
		return nil, fmt.Errorf("it is from another version of %s, which lacks %s", game.Game, wanted[0].Name)
	}
	return numbers, nil
}
