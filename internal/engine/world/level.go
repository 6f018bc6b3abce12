package world

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/transport"
)

// MaxLevel is the most bytes in a level.
const MaxLevel = 16 << 20

// Level is a world's read-only data.
type Level struct {
	// Parse is nil in a world that has no level.
	Parse func(data []byte) (any, error)
	// Unset is the Value until there is one.
	Unset any
	LevelData
	// Name tells this level from the match's others, even those of the same bytes, under every host.
	Name uint64
}

// LevelData is a level that has been opened.
type LevelData struct {
	Hash  LevelHash // zero until one is set
	Data  []byte
	Value any
}

// LevelHash names a level's bytes.
type LevelHash [sha256.Size]byte

// SetLevel opens a level and makes it the next, for the rules or the host.
func (w *World) SetLevel(data []byte) error {
	if w.Turn.Phase != Ruling {
		return errors.New("only the authority can set the level, and not in Predict or Bot")
	}
	level, err := w.Level.Open(slices.Clone(data))
	if err == nil {
		w.Driver.SetLevel(level)
	}
	return err
}

// Open opens a level, which keeps data.
func (l *Level) Open(data []byte) (LevelData, error) {
	if len(data) > MaxLevel {
		return LevelData{}, fmt.Errorf("%w: the level is %d bytes, and the limit is %d", transport.ErrTooLarge, len(data), MaxLevel)
	}
	value, err := l.Parse(data)
	return LevelData{sha256.Sum256(data), data, value}, err
}

// Set makes a level the next.
func (l *Level) Set(level LevelData) {
	l.LevelData, l.Name = level, l.Name*0x9e3779b97f4a7c15+binary.BigEndian.Uint64(level.Hash[:])+1
}
