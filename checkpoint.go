package riposte

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Checkpoint returns all that decides the match's future, for [Restore]: the world with every audience's fields, its
// level, bots' memories, Saved fields, chance, the next ids, who has which seat, and the commands, events and
// results that wait. Call it between ticks. It holds no private key or address, and all of the game's secrets.
func (a *Authority[W, I]) Checkpoint() ([]byte, error) {
	image, err := a.capture()
	if err != nil {
		return nil, err
	}
	return seal(image, a.world.level.data), nil
}

// Hash sums up the tick and the world: its level, rows, memories and Saved fields. It is the same on every processor.
func (a *Authority[W, I]) Hash() (uint64, error) {
	image, err := a.capture()
	if err != nil {
		return 0, err
	}
	return image.Hash(), nil
}

// A checkpoint that stands alone is the magic, the length (4) and bytes of the level, an opening frame of package
// checkpoint, and a CRC-32 (4) of all those. Both numbers are big-endian.
const checkpointMagic = "riposte checkpoint\n"

func seal(image *checkpoint.Image, level []byte) []byte {
	data := binary.BigEndian.AppendUint32([]byte(checkpointMagic), uint32(len(level)))
	data = slices.Concat(data, level, new(checkpoint.Encoder).Encode(image))
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func unseal(data []byte) (image *checkpoint.Image, level []byte, err error) {
	const heading = len(checkpointMagic) + 4
	end := len(data) - crc32.Size
	if end < heading || string(data[:len(checkpointMagic)]) != checkpointMagic {
		return nil, nil, errors.New("it is not a checkpoint")
	}
	body, size := data[heading:end], binary.BigEndian.Uint32(data[heading-4:])
	if crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) || int64(size) > int64(len(body)) {
		return nil, nil, errors.New("it is damaged or cut short")
	}
	var d checkpoint.Decoder
	err = d.Decode(body[size:])
	return d.Image(), body[:size], err
}

// capture brings the image of the match up to date. It visits only the rows that were touched since the last time.
func (a *Authority[W, I]) capture() (*checkpoint.Image, error) {
	if a.recorder == nil {
		a.recorder = newRecorder(&a.world.world)
	}
	r, w := a.recorder, &a.world.world
	r.image.Tick = int64(a.tick)
	a.captureBooks()
	a.bans.capture(r)
	a.captureEvents()
	for i, t := range w.tables {
		r.captureRows(t, r.rows+i, r.ledgers+i)
	}
	for i, t := range w.memories {
		r.captureRows(t, r.memories+i, 0)
	}
	for i, s := range w.commands {
		r.captureCommands(s, r.commands+i)
	}
	for i, box := range w.results.boxes {
		r.captureResults(box, r.results+i)
	}
	return r.image, r.captureBlobs(w)
}

func (a *Authority[W, I]) captureBooks() {
	r := a.recorder
	r.match.row = matchRecord{
		secretSeed: a.secretSeed, publicSeed: a.publicSeed, results: a.world.results.count, maxPlayers: a.maxPlayers,
		successors: a.estate.wanted, grace: a.grace, maxLag: a.maxLag, paused: a.paused, dice: a.sim.dice.state(r.bytes),
	}
	r.image.Put(matchTable, 0, replica.Identity{}, r.match.pack(r.values))
	for i := range a.seats {
		s := &a.seats[i]
		if s.uses == 0 {
			continue
		}
		owner := replica.Identity{Owner: uint32(s.id)}
		r.seat.row = seatRecord{
			uses: s.uses, key: s.Key, tab: s.tab, hosting: s.role == Hosting, awayUntil: s.awayUntil, commands: s.commands,
		}
		r.image.Put(seatTable, i, owner, r.seat.pack(r.values))
		a.rules.input.Pack(r.values, unsafe.Pointer(&s.input))
		r.image.Put(inputTable, i, owner, r.values)
	}
}

func (r *recorder) captureRows(t *store.Table, rows, ledger int) {
	for _, slot := range t.Changed() {
		if row := t.At(int(slot)); row != nil {
			t.Pack(r.values, row.Data)
			r.image.Put(rows, int(slot), row.Identity, r.values)
		} else {
			r.image.Remove(rows, int(slot))
		}
		if entry, ok := t.Entry(slot); ok {
			r.entry.row = entryRecord(entry)
			r.image.Put(ledger, int(slot), replica.Identity{}, r.entry.pack(r.values))
		}
	}
}

// captureCommands records those that have come since the last tick, which their seats already count as taken.
func (r *recorder) captureCommands(s *stream, table int) {
	n := 0
	for _, it := range s.items {
		if !it.dropped && !s.isStale(&it) {
			s.Pack(r.values, it.data)
			r.image.Put(table, n, replica.Identity{Owner: uint32(it.from)}, r.values)
			n++
		}
	}
	r.image.Truncate(table, n)
}

func (r *recorder) captureResults(box *resultBox, table int) {
	for i, result := range box.waiting {
		r.stamp.row = result.resultStamp
		r.image.Put(table, i, replica.Identity{}, append(r.stamp.pack(r.values), result.values...))
	}
	r.image.Truncate(table, len(box.waiting))
}

func (r *recorder) captureBlobs(w *world) (err error) {
	r.image.SetBlob(levelBlob, w.level.hash[:])
	for i, part := range w.saved {
		r.bytes, err = part.AppendBinary(r.bytes[:0])
		if err != nil {
			return fmt.Errorf("saving %s: %w", part.name, err)
		}
		r.image.SetBlob(savedBlobs+i, r.bytes)
	}
	if size := r.image.Size(); size > checkpoint.MaxSize {
		return fmt.Errorf("the world takes %d MiB, and a checkpoint holds %d", size>>20, checkpoint.MaxSize>>20)
	}
	return nil
}
