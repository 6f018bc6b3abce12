package riposte

import (
	"fmt"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/transport"
)

// A match over one connection:
//
//	client                         authority
//	hello, in the handshake   ->                       refused if the schema or the rules differ, or there is no seat
//	                          <-   offer               the level's hash; again whenever the level changes
//	want                      ->                       unless the client has the level
//	                          <-   pieces              see download.go
//	ready                     ->
//	                          <-   start               the player has a seat, and a new stream of snapshots begins
//	acknowledgement, inputs   <->  snapshot, report    unreliable; see internal/codec/replica and internal/codec/input
//	                          <-   model               a code fitted to the match; see tuning.go
//	model, with no contents   ->                       the client has it
//	command                   <->  events              reliable; see commands.go and internal/engine/events
//	events, as a count        ->                       a receipt for so many batches
//	signal                    <->  signal              unreliable; see signals.go
//	                          <-   checkpoint          to successors; see successors.go
//	                          <-   receipt             for commands
//	correction                <->  inquiry             while the authority traces them; see corrections.go
//
// A reliable message starts with a byte for its kind.
const (
	kindOffer = iota
	kindWant
	kindPiece
	kindReady
	kindStart
	kindEvents
	kindCommand
	kindModel
	kindCheckpoint
	kindReceipt
	kindInquiry
)

var (
	stateChannel   = transport.Unreliable(0)
	controlChannel = transport.Reliable(0)
	levelChannel   = transport.Reliable(1)
	legacyChannel  = transport.Reliable(2)
)

// protocol names this layer's wire format and the game.
func (r *rules) protocol() string { return "riposte/1 " + r.name }

type hello struct {
	schema, version, name string
	tab                   uint64
	spectator             bool
	resumes               PlayerID // the seat that a client had before it lost its connection
	moved                 bool     // from a host that may have given it that seat after its last checkpoint
	epoch                 uint64
	role                  Role
	ticket                string
}

func (h hello) encode() []byte {
	var w bitpack.Writer
	w.String(h.schema, maxNameBytes)
	w.String(h.version, maxNameBytes)
	w.String(h.name, maxPlayerName)
	w.Bits(h.tab, 64)
	w.Bool(h.spectator)
	w.Bits(uint64(h.resumes), 32)
	w.Bool(h.moved)
	w.Bits(h.epoch, 64)
	w.Int(int64(h.role), 0, int64(Hosting))
	w.String(h.ticket, MaxTicket)
	return w.Bytes()
}

// checkHello returns what a client asks for, or why the client cannot play.
func (r *rules) checkHello(data []byte) (hello, error) {
	in := bitpack.NewReader(data)
	h := hello{schema: in.String(maxNameBytes), version: in.String(maxNameBytes), name: in.String(maxPlayerName)}
	h.tab, h.spectator, h.resumes = in.Bits(64), in.Bool(), PlayerID(in.Bits(32))
	h.moved, h.epoch, h.role, h.ticket = in.Bool(), in.Bits(64), Role(in.Int(0, int64(Hosting))), in.String(MaxTicket)
	differs := func(what, ours, theirs string) error {
		return &transport.Refusal{Reason: transport.ErrVersion, Detail: fmt.Sprintf(
			"the server has another %s (%q, and yours is %q): get the same version of the game", what, ours, theirs)}
	}
	switch {
	case in.Err() != nil:
		return h, &transport.Refusal{Reason: transport.ErrVersion}
	case h.schema != r.schema:
		return h, differs("schema", r.schema, h.schema)
	case h.version != r.version:
		return h, differs("rules version", r.version, h.version)
	}
	return h, nil
}

type start struct {
	hash   levelHash // of the level that the stream is for
	player PlayerID
	seed   uint64
	maxLag Lag
	grace  time.Duration
	mark   replica.Mark

	epoch    uint64
	migrates bool
	term     uint64 // see events.Event
	fork     int64  // the tick of the checkpoint that the authority went on from

	// The numbers of the last command and the last press that the seat has.
	commands        uint64
	presses         int64
	droppedCommands int
}

func (s start) encode() []byte {
	var w bitpack.Writer
	w.Bits(kindStart, 8)
	w.String(string(s.hash[:]), len(s.hash))
	w.Bits(uint64(s.player), 32)
	w.Bits(s.seed, 64)
	w.Int(int64(s.maxLag), 0, input.MaxLag)
	w.Int(s.grace.Milliseconds(), 0, maxGrace.Milliseconds())
	w.Int(s.mark.Number, 0, replica.MaxTick)
	w.Int(s.mark.Tick, 0, replica.MaxTick)
	w.Uvarint(s.epoch, 0)
	w.Bool(s.migrates)
	w.Uvarint(s.commands, 0)
	w.Bits(s.term, 64)
	w.Int(s.fork, 0, replica.MaxTick)
	w.Int(s.presses, 0, maxCommandNumber)
	w.Uvarint(uint64(s.droppedCommands), 0)
	return w.Bytes()
}

func parseStart(r *bitpack.Reader) (s start, err error) {
	copy(s.hash[:], r.String(len(s.hash)))
	s.player, s.seed, s.maxLag = PlayerID(r.Bits(32)), r.Bits(64), Lag(r.Int(0, input.MaxLag))
	s.grace = time.Duration(r.Int(0, maxGrace.Milliseconds())) * time.Millisecond
	s.mark = replica.Mark{Number: r.Int(0, replica.MaxTick), Tick: r.Int(0, replica.MaxTick)}
	s.epoch, s.migrates, s.commands = r.Uvarint(0), r.Bool(), r.Uvarint(0)
	s.term, s.fork = r.Bits(64), r.Int(0, replica.MaxTick)
	s.presses, s.droppedCommands = r.Int(0, maxCommandNumber), r.Count(0, 2*maxKept)
	if s.player.Seat() < 0 || s.commands > maxCommandNumber {
		r.Fail(bitpack.ErrRange)
	}
	return s, r.Err()
}
