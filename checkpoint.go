package riposte

import (
	"errors"
	"fmt"
)

// Checkpoint returns all that decides the match's future, for [Restore]: the world with every audience's fields, its
// level, bots' memories, Saved fields, chance, the next ids, who has which seat, and the commands, events and
// results that wait. Call it between ticks. It holds no private key or address, and all of the game's secrets.
func (a *Authority[W, I]) Checkpoint() ([]byte, error) { return a.engine.Checkpoint() }

// Hash sums up the tick and the world: its level, rows, memories and Saved fields. It is the same on every processor.
func (a *Authority[W, I]) Hash() (uint64, error) {
	image, err := a.engine.Capture()
	if err != nil {
		return 0, err
	}
	return image.Hash(), nil
}

// ErrCheckpoint is matched by the error for a checkpoint that is damaged, or of another game.
var ErrCheckpoint = errors.New("the checkpoint cannot be restored")

// Restore carries a match on from an [Authority.Checkpoint]. That decides MaxPlayers, Grace, the lag settings and Seed
// in place of the config.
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
	if err := a.engine.Load(data); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	if err := a.engine.Resume(config.engine()); err != nil {
		return nil, err
	}
	return a, nil
}
