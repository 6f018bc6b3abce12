package riposte

import (
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/transport"
)

// Level is a world's read-only data, such as its map. A world has at most one. *T must be an
// [encoding.BinaryUnmarshaler], which opens the same bytes on the authority and on every client, and must refuse bad
// ones with an error: a client cannot trust its server.
//
// Clients are told the bytes' hash, and are sent the bytes unless they have them.
type Level[T any] struct {
	world *world
}

const maxLevel = 16 << 20

type level struct {
	open  func(data []byte) (any, error)
	value any // a *T
	unset any // a zero one
	data  []byte
	hash  levelHash
	levelID
}

// A levelID tells which level something belongs to.
type levelID struct {
	name   uint64 // the start of its hash, which is the same under every host
	serial uint64 // counts this host's changes
}

type levelHash [sha256.Size]byte

func (l *Level[T]) bind(w *world, name string) error {
	if w.level.open != nil {
		return fmt.Errorf("%s is a second Level: put all of a world's read-only data in one", name)
	}
	if _, ok := any(new(T)).(encoding.BinaryUnmarshaler); !ok {
		return fmt.Errorf("%s: %T needs a method UnmarshalBinary(data []byte) error", name, new(T))
	}
	l.world, w.level.unset = w, new(T)
	w.level.value = w.level.unset
	w.level.open = func(data []byte) (any, error) {
		value := any(new(T))
		return value, value.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	}
	return nil
}

// Get returns the level, which nothing may change. Until one is set it is a zero T.
func (l *Level[T]) Get() *T { return l.world.level.value.(*T) }

// Set opens a level of up to 16 MiB, and makes it the world's. Players keep their seats and rows, and
// have no view while they load it. If Set fails, the old level stays.
//
// Events and commands belong to their level, unless they are kept across levels. The events so far fire in the old
// level's last view, and the commands that the rules have not read are dropped; see [View.DroppedCommands].
func (l *Level[T]) Set(data []byte) error {
	w := l.world
	if w.phase != ruling {
		return errors.New("only the authority can set the level, and not in Predict or Bot")
	}
	return w.level.set(data)
}

func (l *level) set(data []byte) error {
	if len(data) > maxLevel {
		return fmt.Errorf("%w: the level is %d bytes, and the limit is %d", transport.ErrTooLarge, len(data), maxLevel)
	}
	data = slices.Clone(data)
	value, err := l.open(data)
	if err != nil {
		return err
	}
	l.value, l.data, l.hash = value, data, sha256.Sum256(data)
	l.levelID = levelID{binary.BigEndian.Uint64(l.hash[:]), l.serial + 1}
	return nil
}
