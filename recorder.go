package riposte

import (
	"slices"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/internal/engine/store"
	"github.com/riposte-net/riposte/transport"
)

// A recorder lays a match out as an image. The authority's own books are rows like the game's, so one code serves both.
type recorder struct {
	image *checkpoint.Image
	// The first of the image's tables for each sort of the world's fields.
	rows, ledgers, memories, commands, results, bans, events int

	match book[matchRecord]
	seat  book[seatRecord]
	entry book[entryRecord]
	stamp book[resultStamp]
	ban   book[banRecord]
	event book[eventRecord]

	waiting [][]int64 // by type of event and slot, a bit for each seat
	values  []int64
	bytes   []byte
}

// The tables and the blobs that every image begins with.
const (
	matchTable, seatTable, inputTable = 0, 1, 2
	levelBlob, savedBlobs             = 0, 1
)

func newRecorder(w *world) *recorder {
	r := &recorder{
		match: newBook[matchRecord](), seat: newBook[seatRecord](), entry: newBook[entryRecord](), ban: newBook[banRecord](),
		stamp: newBook[resultStamp](), event: newBook[eventRecord](),
		values: make([]int64, 2*schema.MaxColumns), bytes: make([]byte, 0, 64),
	}
	s := &checkpoint.Schema{Game: w.rules.name, TickRate: w.rules.tickRate, Blobs: []string{"level"}}
	books := func(name string, columns []schema.Column, limit int) {
		s.Tables = append(s.Tables, checkpoint.Table{Name: name, Columns: columns, Limit: limit, Books: true})
	}
	rows := func(tables []*store.Table) (first int) {
		for _, t := range tables {
			s.Tables = append(s.Tables, checkpoint.Table{Name: t.Name, Columns: t.Columns, Limit: t.Limit})
		}
		return len(s.Tables) - len(tables)
	}
	books("match", r.match.Columns, 1)
	books("seats", r.seat.Columns, w.rules.maxSeats)
	books("inputs", w.rules.input.Columns, w.rules.maxSeats)
	r.rows, r.memories = rows(w.tables), rows(w.memories)
	r.ledgers = len(s.Tables)
	for _, t := range w.tables {
		books("ledger of "+t.Name, r.entry.Columns, t.Limit)
	}
	r.commands = len(s.Tables)
	for _, c := range w.commands {
		books(c.Name, c.Columns, replica.MaxSlots)
	}
	r.results = len(s.Tables)
	for _, box := range w.results.boxes {
		books(box.Name, slices.Concat(r.stamp.Columns, box.Columns), maxResults)
	}
	r.bans = len(s.Tables)
	books("bans", r.ban.Columns, maxBans)
	r.events, r.waiting = len(s.Tables), make([][]int64, len(w.events))
	for _, stream := range w.events {
		s.Tables = append(s.Tables, r.eventTable(w, stream))
	}
	s.Optional = len(s.Tables) - r.bans
	for _, part := range w.saved {
		s.Blobs = append(s.Blobs, part.name)
	}
	r.image = checkpoint.NewImage(s)
	return r
}

// A book converts one of the authority's records to a row and back.
type book[T any] struct {
	*schema.Plan
	row T
}

func newBook[T any]() book[T] {
	plan, err := describe("books", new(T))
	if err != nil {
		panic(err) // the records are this package's own
	}
	return book[T]{Plan: plan}
}

func (b *book[T]) pack(scratch []int64) []int64 {
	b.Pack(scratch, unsafe.Pointer(&b.row))
	return scratch[:len(b.Columns)]
}

func (b *book[T]) unpack(values []int64) T {
	b.Unpack(unsafe.Pointer(&b.row), values)
	return b.row
}

// wide describes a number that uses all its bits.
func wide(f *Fields, v *uint64) { f.builder.Split(unsafe.Pointer(v), 32, 32) }

type matchRecord struct {
	secretSeed, publicSeed, results uint64
	dice                            [2]uint64 // the host may have used the next tick's chance
	maxPlayers, successors          int
	grace                           time.Duration
	maxLag                          Lag
	paused                          bool
}

func (m *matchRecord) Describe(f *Fields) {
	wide(f, &m.secretSeed)
	wide(f, &m.publicSeed)
	wide(f, &m.results)
	wide(f, &m.dice[0])
	wide(f, &m.dice[1])
	Int(f, &m.maxPlayers, 1, seatMask)
	Int(f, &m.successors, 0, migration.MaxSuccessors)
	Int(f, &m.grace, 0, maxGrace)
	Int(f, &m.maxLag, 0, input.MaxLag)
	Bool(f, &m.paused)
}

// A seatRecord's owner is the player, or nobody if the seat is free.
type seatRecord struct {
	uses      uint32
	key       transport.PublicKey
	tab       uint64
	hosting   bool
	awayUntil Tick
	commands  uint64
}

func (s *seatRecord) Describe(f *Fields) {
	Int(f, &s.uses, 0, 1<<32-1)
	for i := range s.key {
		f.integer(unsafe.Pointer(&s.key[i]), schema.Opaque, 0, 255)
	}
	wide(f, &s.tab)
	Bool(f, &s.hosting)
	Stamp(f, &s.awayUntil)
	Int(f, &s.commands, 0, maxCommandNumber)
}

type entryRecord store.Entry

func (e *entryRecord) Describe(f *Fields) {
	Int(f, &e.Generation, 1, 1<<32-1)
	f.integer(unsafe.Pointer(&e.Reusable), schema.Stamp, 0, replica.MaxTick)
	Int(f, &e.Turn, 0, replica.MaxSlots)
}
