package vr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/codec/bitpack"
)

// authorityState is all that the authority remembers.
type authorityState struct {
	seats    []seat
	watchers []watcher
}

type seat struct {
	seatState
	track track
}

// seatState is a seat's plain data. Its fields are exported to be saved.
type seatState struct {
	ID        riposte.PlayerID
	Validator validator
	Clock     clock
	MaxLag    time.Duration // how far back their screen is believed

	Claimed      time.Duration // the newest sample's time, as its tracker gave it
	Due, Waiting int32         // how many of the newest records are for this tick, and after them for the next
	Offence      Faults        // for this tick
	Corrected    bool          // the last verdict had a fault

	Relayed, Repeated time.Duration // the newest records of the last relay, and of the one before
	Reminded          time.Duration
}

type watcher struct {
	ID    riposte.PlayerID
	Until time.Duration
}

// seat returns a player's seat, which is emptied if it was another's.
func (c *authorityState) seat(id riposte.PlayerID) *seat {
	for id.Seat() >= len(c.seats) {
		c.seats = append(c.seats, seat{})
	}
	s := &c.seats[id.Seat()]
	if s.ID != id {
		*s = seat{seatState: seatState{ID: id, Validator: validator{Settling: settling}}, track: s.track[:0]}
	}
	return s
}

// AppendBinary writes the numbers of seats and watchers, each seatState, each watcher, and then each track.
func (c *authorityState) AppendBinary(data []byte) (_ []byte, err error) {
	states := make([]seatState, len(c.seats))
	var tracks bitpack.Writer
	for i, s := range c.seats {
		states[i] = s.seatState
		s.track.write(&tracks, true)
	}
	for _, part := range []any{[2]uint16{uint16(len(c.seats)), uint16(len(c.watchers))}, states, c.watchers} {
		data, err = binary.Append(data, binary.LittleEndian, part)
		if err != nil {
			return nil, fmt.Errorf("saving poses: %w", err)
		}
	}
	return append(data, tracks.Bytes()...), nil
}

var errDamaged = errors.New("the saved poses are damaged")

// UnmarshalBinary leaves the authorityState as it was if it fails.
func (c *authorityState) UnmarshalBinary(data []byte) error {
	const maxSeats = 4095
	take := func(part any) bool {
		n, err := binary.Decode(data, binary.LittleEndian, part)
		data = data[n:]
		return err == nil
	}
	var counts [2]uint16
	if !take(&counts) || max(counts[0], counts[1]) > maxSeats {
		return errDamaged
	}
	states, watchers := make([]seatState, counts[0]), make([]watcher, counts[1])
	if !take(states) || !take(watchers) {
		return errDamaged
	}
	seats, tracks := make([]seat, len(states)), bitpack.NewReader(data)
	for i, d := range states {
		seats[i].seatState = d
		seats[i].track.read(tracks, maxTrack, true)
		if tracks.Err() != nil || !d.valid() {
			return errDamaged
		}
	}
	c.seats, c.watchers = seats, watchers
	return nil
}

func (d *seatState) valid() bool {
	j := &d.Validator
	claimed := leakyBucket(j.Claimed.Len())
	for _, b := range [...]leakyBucket{j.Lunge, j.Room, j.Glitches, j.Cuts, j.Hands[0], j.Hands[1], claimed} {
		if !(b >= 0 && b < math.MaxInt32) {
			return false
		}
	}
	return min(d.Due, d.Waiting) >= 0 && int(max(d.Due, d.Waiting)) <= maxTrack && d.Clock.Shift%grain == 0
}
