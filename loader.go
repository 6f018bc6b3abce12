package riposte

import (
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// A loader fills a new world from an image, and refuses what no authority could have reached.
type loader struct {
	*recorder
	from  *checkpoint.Image
	world *world
	seats []PlayerID
}

func (l *loader) loadLevel(data []byte) error {
	level := &l.world.level
	if len(l.from.Blob(levelBlob)) != len(level.hash) {
		return errors.New("it names no level")
	}
	hash := levelHash(l.from.Blob(levelBlob))
	if hash != level.hash && level.open != nil {
		if err := level.set(data); err != nil {
			return fmt.Errorf("opening its level: %w", err)
		}
	}
	if hash != level.hash {
		return errors.New("its level is not the one that it names")
	}
	return nil
}

func (l *loader) loadWorld() (err error) {
	w := l.world
	for i, t := range w.tables {
		switch rows := l.rows + i; {
		case i < len(w.single):
			err = errors.Join(err, l.loadFixed(t, rows, []PlayerID{0}, true))
		case i < len(w.single)+len(w.seated):
			err = errors.Join(err, l.loadFixed(t, rows, l.seats[:t.Limit], true))
		default:
			err = errors.Join(err, l.loadSpawned(t, rows, l.ledgers+i))
		}
	}
	for i, t := range w.memories {
		err = errors.Join(err, l.loadFixed(t, l.memories+i, l.seats[:t.Limit], false))
	}
	for i, s := range w.commands {
		l.loadCommands(s, l.commands+i)
	}
	for i, box := range w.results.boxes {
		l.loadResults(box, l.results+i)
	}
	for i, part := range w.saved {
		if failed := part.UnmarshalBinary(l.from.Blob(savedBlobs + i)); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", part.name, failed))
		}
	}
	return err
}

// loadFixed loads a Value, or a table that has a row for each of the owners who is somebody.
func (l *loader) loadFixed(t *store.Table, rows int, owners []PlayerID, required bool) error {
	isValue := slices.Contains(l.world.single, t)
	for slot, owner := range owners {
		identity, values, ok := l.from.Row(rows, slot)
		due := isValue || owner != 0
		if ok && (!due || identity != replica.Identity{Owner: uint32(owner)}) || !ok && due && required {
			return fmt.Errorf("row %d of %s is missing, or is not its seat's", slot, t.Name)
		}
		if ok {
			put(t, slot, identity, values)
		}
	}
	return nil
}

// loadSpawned loads a Table, with the ledger that decides its next ids.
func (l *loader) loadSpawned(t *store.Table, rows, ledger int) error {
	var entries []store.Entry
	for slot := range max(l.from.Slots(ledger), l.from.Slots(rows)) {
		_, values, ok := l.from.Row(ledger, slot)
		if !ok {
			return fmt.Errorf("slot %d of %s is not in its ledger", slot, t.Name)
		}
		entry, before := store.Entry(l.entry.unpack(values)), t.Len()
		entries = append(entries, entry)
		identity, values, live := l.from.Row(rows, slot)
		if live && l.fits(identity, entry) {
			put(t, slot, identity, values)
		}
		// A row with another's id has taken its place.
		if live != (entry.Reusable == 0) || live && t.Len() == before {
			return fmt.Errorf("row %d of %s has an id or an owner that it could not have been given", slot, t.Name)
		}
	}
	t.SetEntries(entries)
	return nil
}

func (l *loader) fits(id replica.Identity, entry store.Entry) bool {
	if id.Born != 0 {
		return id.Owner != 0 && l.seated(PlayerID(id.Owner))
	}
	return id.Generation == entry.Generation && l.seated(PlayerID(id.Owner))
}

// seated reports whether an id is nobody's, or a player's.
func (l *loader) seated(id PlayerID) bool {
	return id == 0 || id.Seat() >= 0 && id.Seat() < len(l.seats) && l.seats[id.Seat()] == id
}

func put(t *store.Table, slot int, identity replica.Identity, values []int64) {
	t.Unpack(t.Put(int32(slot), identity).Data, values)
	t.Touch(int32(slot))
}

func (l *loader) loadCommands(s *stream, table int) {
	for i := range l.from.Slots(table) {
		if identity, values, ok := l.from.Row(table, i); ok && l.seated(PlayerID(identity.Owner)) {
			s.Unpack(s.add(PlayerID(identity.Owner)).data, values)
		}
	}
}

func (l *loader) loadResults(box *resultBox, table int) {
	for i := range l.from.Slots(table) {
		if _, values, ok := l.from.Row(table, i); ok {
			box.waiting = append(box.waiting, result{l.stamp.unpack(values), slices.Clone(values[len(l.stamp.Columns):])})
		}
	}
}
