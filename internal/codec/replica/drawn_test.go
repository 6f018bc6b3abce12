package replica

import (
	"fmt"
	"slices"
	"testing"

	"github.com/riposte-net/riposte/bitpack"
)

// Points start and stop. The client draws them a little in the past, and its acknowledgement rides with that input.
func TestAuthorityWorksOutExactlyWhatTheClientDrew(t *testing.T) {
	const points = 12
	for _, c := range []struct {
		loss   float64
		skip   uint8
		budget int
	}{{0, 0, 1000}, {0.2, 0, 1000}, {0, 3, 1000}, {0.2, 1, 1000}, {0.1, 3, 1000}, {0, 0, 12}, {0.1, 1, 12}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			for seed := range uint64(10) {
				r := newLineRig(t, seed)
				r.budget, r.relevance = c.budget, func(_ int, i *Interest) { i.Skip = c.skip * uint8(i.Slot%2) }
				var x, speed [points]int64
				move := func() {
					for i := range x {
						if r.IntN(10) == 0 {
							speed[i] = r.Int64N(2) * r.Int64N(1000)
						}
						if speed[i] == 0 && r.count%12 == 0 { // a long rest has a test of its own
							speed[i] = 1 + r.Int64N(1000)
						}
						x[i] += speed[i]
						r.place(int32(i), 1, x[i])
					}
				}
				for step := range 200 {
					r.play(move, faults{loss: c.loss, delay: 4, jitter: 3}, faults{delay: 4})
					if step > 20 {
						moment := float64(r.receiver.Tick()) + 3 - 12*r.Float64()
						r.compareDrawings(seed, moment, r.withinHorizon(moment))
					}
				}
			}
		})
	}
}

func TestRowThatStartsAfterALongRestIsCarriedOnAlikeAtBothEnds(t *testing.T) {
	r := newLineRig(t, 1)
	for range 2 * recall {
		r.play(func() { r.place(0, 1, 0) }, perfect, perfect)
	}
	r.play(func() { r.place(0, 1, 1000) }, perfect, perfect)
	r.compareDrawings(1, float64(r.tick)+3, r.receiver.Tracks(0))
}

// withinHorizon returns the tracks that are drawn from versions which the authority still has.
func (r *rig) withinHorizon(moment float64) []*Track {
	return slices.DeleteFunc(slices.Clone(r.receiver.Tracks(0)), func(track *Track) bool {
		before := min(track.past.find(int64(moment))+1, track.past.len()-1)
		return track.past.tick(before) < r.tick-r.layout.Horizon
	})
}

func (r *rig) compareDrawings(seed uint64, moment float64, tracks []*Track) {
	var ack bitpack.Writer
	r.receiver.WriteAck(&ack)
	r.sender.ReadAck(bitpack.NewReader(ack.Bytes()))
	for _, track := range tracks {
		var client, authority [1]int64
		_, state := r.receiver.Draw(client[:], 0, track, moment)
		had := r.sender.Drawn(authority[:], 0, track.Slot, moment, r.receiver.Tick(), 0)
		if had != (state == Present) || had && client != authority {
			r.t.Fatalf("seed %d, tick %d, newest %d: at %.2f the client drew slot %d at %d in state %d, and Drawn gives %d, %v",
				seed, r.tick, r.receiver.Tick(), moment, track.Slot, client, state, authority, had)
		}
	}
}
