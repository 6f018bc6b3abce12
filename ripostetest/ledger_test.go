package ripostetest_test

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/riposte-net/riposte"
)

// Ledger is a game that uses every sort of state that a checkpoint holds, and keeps a record of the commands it takes.
// It is the game of testdata/ledger.checkpoint, so neither its schema, its rules nor that file may change.

type number struct{ N int }

func (n *number) Describe(f *riposte.Fields) { riposte.Int(f, &n.N, 0, 1<<30) }

type walker struct{ Steps, Secret int }

func (w *walker) Describe(f *riposte.Fields) {
	riposte.Int(f, &w.Steps, 0, 1<<30)
	riposte.Int(f, &w.Secret, 0, 1<<30).AuthorityOnly()
}

type spark struct{ Ends riposte.Tick }

func (s *spark) Describe(f *riposte.Fields) { riposte.Stamp(f, &s.Ends) }

type controls struct{ Walk bool }

func (c *controls) Describe(f *riposte.Fields) { riposte.Bool(f, &c.Walk) }

// record is the commands that a match has taken, in order.
type record []uint32

func (r *record) AppendBinary(b []byte) ([]byte, error) {
	for _, n := range *r {
		b = binary.BigEndian.AppendUint32(b, n)
	}
	return b, nil
}

func (r *record) UnmarshalBinary(b []byte) error {
	if len(b)%4 != 0 {
		return errors.New("a record is cut short")
	}
	for n := range slices.Chunk(b, 4) {
		*r = append(*r, binary.BigEndian.Uint32(n))
	}
	return nil
}

type motto string

func (m *motto) UnmarshalBinary(b []byte) error { *m = motto(b); return nil }

type ledger struct {
	Motto   riposte.Level[motto]
	Luck    riposte.Value[number]
	Walkers riposte.PerPlayer[walker]
	Sparks  riposte.Table[spark]
	Orders  riposte.Commands[number]
	Echoes  riposte.Events[number]
	Done    riposte.Results[number]
	Notes   riposte.Memory[number]
	Taken   riposte.Saved[record]
	Hidden  riposte.Scratch[int]
}

type authority = riposte.Authority[ledger, controls]

func ledgerGame(tickRate int) *riposte.Game[ledger, controls] {
	return &riposte.Game[ledger, controls]{
		Name: "ledger", Version: "1", TickRate: tickRate, MaxPlayers: 12, MaxSpectators: 1,
		Configure: func(w *ledger) { w.Sparks.SetLimit(500) },
		Predict: func(p *riposte.Prediction[ledger], in controls) {
			if me := p.World.Walkers.Edit(p.Player); in.Walk {
				me.Steps++
				if me.Steps%16 == 0 {
					p.World.Sparks.Spawn(spark{p.Tick + riposte.Tick(p.Rand().IntN(9))})
				}
			}
		},
		Join: func(s *riposte.Sim[ledger, controls], id riposte.PlayerID) {
			s.World.Walkers.Edit(id).Secret = 1 + s.Rand().IntN(1000)
		},
		Step: stepLedger,
		Bot: func(v *riposte.View[ledger]) controls {
			notes := v.World.Notes.Of(v.Me)
			notes.N += v.Rand().IntN(3)
			return controls{Walk: notes.N%8 < 6}
		},
	}
}

func stepLedger(s *riposte.Sim[ledger, controls]) {
	w := s.World
	for _, order := range w.Orders.All() {
		*w.Taken.Get() = append(*w.Taken.Get(), uint32(order.N))
		w.Echoes.Emit(order)
		w.Done.Report(order)
	}
	// Sparks go in an order that is not their slots', which the next ids depend on.
	var spent []riposte.ID
	for id, spark := range w.Sparks.All() {
		if spark.Ends <= s.Tick {
			spent = append(spent, id)
		}
	}
	for _, id := range slices.Backward(spent) {
		w.Sparks.Remove(id)
	}
	if s.Rand().IntN(2) == 0 {
		id := w.Sparks.Spawn(spark{s.Tick + riposte.Tick(s.Rand().IntN(5))})
		w.Luck.Edit().N = (w.Luck.Get().N + int(id%1009)) % 1e6
	}
}

func setMotto(w *ledger) error { return w.Motto.Set([]byte("en garde")) }
