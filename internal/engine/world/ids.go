package world

import (
	"encoding/binary"
	"math/rand/v2"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// PlayerID is a seat's number from 1, below a count of its earlier players. Zero is nobody.
type PlayerID uint32

// MaxSeats is the most players and spectators in a match.
const MaxSeats = 1<<replica.SeatBits - 1

// Seat returns the player's place from 0, or -1 for nobody.
func (id PlayerID) Seat() int { return int(id&MaxSeats) - 1 }

// DescribePlayer describes the player's id at p.
func DescribePlayer(b *schema.Builder, p unsafe.Pointer) {
	b.Reference(p, true, replica.SeatBits, 32-replica.SeatBits)
}

// DescribeTick describes a tick.
func DescribeTick(b *schema.Builder, tick *int64) {
	b.Integer(unsafe.Pointer(tick), schema.Stamp, 0, replica.MaxTick)
}

// Lag is how far behind their own player a client drew the others and, above that, how far it then moved them on. Both
// are in units of 1/input.LagUnit of a tick.
type Lag int32

// Behind returns the first part.
func (l Lag) Behind() Lag { return l & input.MaxLag }

// Ahead returns the second part.
func (l Lag) Ahead() Lag { return l >> input.LagBits & input.MaxLag }

// Ticks returns Behind in ticks.
func (l Lag) Ticks() float64 { return float64(l.Behind()) / input.LagUnit }

// Earlier returns the lag of the screen of one tick before.
func (l Lag) Earlier() Lag {
	return min(l.Behind()+input.LagUnit, input.MaxLag) | l.Ahead()<<input.LagBits
}

// Random is chance that is a function of a seed, a player and a tick, so it has no state to roll back.
type Random struct {
	pcg  rand.PCG
	rand *rand.Rand
}

// Seed starts the sequence for a player and a tick.
func (r *Random) Seed(seed uint64, player PlayerID, tick int64) {
	// Odd multipliers spread neighbouring ticks and players over the generator's whole state.
	r.pcg.Seed(seed^uint64(tick)*0x9e3779b97f4a7c15, (seed+uint64(player)<<32+uint64(tick))*0xd1342543de82ef95)
}

// State returns what SetState takes to carry on from here.
func (r *Random) State(scratch []byte) [2]uint64 {
	b, _ := r.pcg.AppendBinary(scratch[:0]) // it cannot fail
	return [2]uint64{binary.BigEndian.Uint64(b[len(b)-16:]), binary.BigEndian.Uint64(b[len(b)-8:])}
}

// SetState carries on from a State.
func (r *Random) SetState(state [2]uint64) { r.pcg.Seed(state[0], state[1]) }

// Rand returns the source.
func (r *Random) Rand() *rand.Rand {
	if r.rand == nil {
		r.rand = rand.New(&r.pcg)
	}
	return r.rand
}
