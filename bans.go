package riposte

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/transport"
)

const maxBans = 1 << 14

var errBanned = errors.New("banned from this match")

// SetBanned replaces the keys that the match refuses, up to 16,384. Unlike Admit they are part of a checkpoint, so they
// hold under every later host, and successors learn them. It takes no seat: Kick those who have one.
func (a *Authority[W, I]) SetBanned(keys []transport.PublicKey) error {
	if len(keys) > maxBans {
		return fmt.Errorf("%d bans are over the limit of %d", len(keys), maxBans)
	}
	a.bans.set(slices.Clone(keys))
	return nil
}

type bans struct {
	keys    []transport.PublicKey // sorted
	changed bool                  // since the last capture
}

func compareKeys(a, b transport.PublicKey) int { return bytes.Compare(a[:], b[:]) }

func (b *bans) set(keys []transport.PublicKey) {
	slices.SortFunc(keys, compareKeys)
	b.keys, b.changed = keys, true
}

func (b *bans) check(key transport.PublicKey) error {
	if _, found := slices.BinarySearchFunc(b.keys, key, compareKeys); found {
		return errBanned
	}
	return nil
}

type banRecord struct{ key transport.PublicKey }

func (b *banRecord) Describe(f *Fields) {
	for i := range b.key {
		f.integer(unsafe.Pointer(&b.key[i]), schema.Opaque, 0, 255)
	}
}

func (b *bans) capture(r *recorder) {
	if !b.changed {
		return
	}
	table := r.bans
	for i, key := range b.keys {
		r.ban.row.key = key
		r.image.Put(table, i, replica.Identity{}, r.ban.pack(r.values))
	}
	r.image.Truncate(table, len(b.keys))
	b.changed = false
}

func (b *bans) load(l *loader) {
	table, found := l.from.Schema.Find(l.image.Schema.Tables[l.bans])
	if !found {
		return
	}
	var keys []transport.PublicKey
	for slot := range l.from.Slots(table) {
		if _, values, ok := l.from.Row(table, slot); ok {
			keys = append(keys, l.ban.unpack(values).key)
		}
	}
	b.set(keys)
}
