package replica

import (
	"fmt"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Model is a code for every form of a world. A nil Model is the plain code throughout.
//
// A Receiver has two places for models, and a part's header says which one it uses. A new model goes reliably into the
// place that is not in use, with the number of the last snapshot that may have used what was there before. The Sender
// switches once the client says that it has it. So no order of arrival can pair a part with the wrong model.
type Model struct {
	codes     [][2]entropy.Code // by table and audience
	described bitpack.Writer
}

var plainCode entropy.Code

func (m *Model) code(table int, audience schema.Audience) *entropy.Code {
	if m == nil {
		return &plainCode
	}
	return &m.codes[table][audience]
}

// Size returns the bytes that the model takes to send.
func (m *Model) Size() int { return (m.described.Len() + 7) / 8 }

// Samples is a selection of the rows that a History's Senders sent.
type Samples struct {
	layout Layout
	forms  [][2]*entropy.Samples
}

// NewSamples returns an empty selection.
func NewSamples(layout Layout) *Samples {
	s := &Samples{layout: layout}
	for _, t := range layout.Tables {
		s.forms = append(s.forms, [2]*entropy.Samples{entropy.NewSamples(t.Forms[0]), entropy.NewSamples(t.Forms[1])})
	}
	return s
}

// Sample has the rows that are sent from now on added to a selection, or to none if it is nil.
func (h *History) Sample(into *Samples) { h.samples = into }

// Fit returns a model for the samples, which it empties, and about how many bits that would have saved over the present
// one. It takes long, and touches nothing of a History that is not sampling into them.
func (s *Samples) Fit(present *Model) (m *Model, saved int64) {
	m = &Model{codes: make([][2]entropy.Code, len(s.forms))}
	for table, forms := range s.forms {
		for audience, samples := range forms {
			code, bits := entropy.Fit(samples, *present.code(table, schema.Audience(audience)), MaxRowBits)
			code.Describe(&m.described)
			m.codes[table][audience], saved = code, saved+bits
			samples.Reset()
		}
	}
	return m, saved
}

// Propose writes the message that gives the client a model. It reports false, and writes nothing, if the client has
// that one or has yet to confirm another.
func (s *Sender) Propose(w *bitpack.Writer, m *Model) bool {
	if m == s.model || s.proposed != nil {
		return false
	}
	s.proposed = m
	w.Bool(!s.place)
	w.Int(s.number, 0, MaxTick)
	w.Splice(&m.described, 0, m.described.Len())
	return true
}

// Confirm switches to the proposed model, which the client says that it has.
func (s *Sender) Confirm() {
	if s.proposed != nil {
		s.model, s.proposed, s.place = s.proposed, nil, !s.place
	}
}

// A placedModel is one of a Receiver's two.
type placedModel struct {
	*Model
	after int64 // it applies to the snapshots after this number
}

func (r *Receiver) placed(second bool) *placedModel {
	if second {
		return &r.models[1]
	}
	return &r.models[0]
}

// Adopt takes in what Propose wrote. A malformed model is refused whole.
func (r *Receiver) Adopt(in *bitpack.Reader) error {
	place := r.placed(in.Bool())
	m := placedModel{&Model{codes: make([][2]entropy.Code, len(r.tables))}, in.Int(0, MaxTick)}
	for table := range r.tables {
		for audience, form := range r.tables[table].Forms {
			m.codes[table][audience] = entropy.Parse(in, form)
		}
	}
	if err := in.Err(); err != nil {
		return fmt.Errorf("reading a model: %w", err)
	}
	*place = m
	return nil
}
