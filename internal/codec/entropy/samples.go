package entropy

import (
	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Samples is an even selection of the rows of one form that were sent over some time, each with its context.
type Samples struct {
	form  *schema.Form
	words []int64 // for each: its three ticks, then the row, the base and the prior
	seen  int
	// One row in 2^thinning is kept, and skip more are passed over before the next.
	thinning, skip int
}

const (
	maxSamples     = 6144
	maxSampleWords = 1 << 20
)

// NewSamples returns an empty selection, which takes its memory when it gets its first row.
func NewSamples(f *schema.Form) *Samples { return &Samples{form: f} }

// Reset empties the selection.
func (s *Samples) Reset() { *s = Samples{form: s.form, words: s.words[:0]} }

// Wants counts a row that was sent, and reports whether to Add it.
func (s *Samples) Wants() bool {
	s.seen++
	s.skip--
	return s.skip < 0
}

func (s *Samples) stride() int { return 3 + 3*len(s.form.Columns) }

// Add keeps a row. When there is no room, every second one goes, and half as many are kept from then on.
func (s *Samples) Add(row []int64, x *Context) {
	stride := s.stride()
	if s.words == nil {
		s.words = make([]int64, 0, min(maxSamples, maxSampleWords/stride)*stride)
	}
	if len(s.words) == cap(s.words) {
		kept := len(s.words) / stride / 2
		for i := range kept {
			copy(s.words[i*stride:], s.words[(2*i+scatter(i, 1))*stride:][:stride])
		}
		s.words, s.thinning = s.words[:kept*stride], s.thinning+1
	}
	at := len(s.words)
	s.words = s.words[:at+stride]
	s.words[at], s.words[at+1], s.words[at+2] = x.Tick, x.BaseTick, x.PriorTick
	for part, values := range [...][]int64{row, x.Base, x.Prior} {
		copy(s.words[at+3+part*len(row):], values)
	}
	// A fixed gap could fall in step with the rows of a snapshot, and see only some of them.
	s.skip = scatter(s.seen, s.thinning) + scatter(^s.seen, s.thinning)
}

// scatter returns some bits that look random.
func scatter(n, width int) int {
	z := uint64(n) * 0x9e3779b97f4a7c15
	return int((z ^ z>>29) * 0xd1342543de82ef95 >> (64 - width))
}

// views returns the samples, those of updates apart from those of new rows.
func (s *Samples) views() (updates, creates []view) {
	n := len(s.form.Columns)
	for words := s.words; len(words) > 0; words = words[s.stride():] {
		x := &Context{Tick: words[0], BaseTick: words[1], PriorTick: words[2]}
		if x.BaseTick != 0 {
			x.Base = words[3+n:][:n]
		}
		if x.PriorTick != 0 {
			x.Prior = words[3+2*n:][:n]
		}
		if v := newView(x, s.form, words[3:][:n]); x.Base == nil {
			creates = append(creates, v)
		} else {
			updates = append(updates, v)
		}
	}
	return updates, creates
}

// cost returns the bits that some samples take in a code.
func (s *Samples) cost(code *rowCode, samples []view) (bits int) {
	var w bitpack.Writer
	both := Code{code, code}
	for k, v := range samples {
		if k%256 == 0 {
			giveWay()
		}
		w.Reset()
		both.Write(&w, s.form, v.row, v.Context, nil)
		bits += w.Len()
	}
	return bits
}
