package replica

import (
	"fmt"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Model has codes for some of a world's forms, and leaves the rest to the plain code, as a nil Model does them all.
//
// A Receiver has two places for models, and a part's header says which one it uses. A new model goes reliably into the
// place that is not in use, with the number of the last snapshot that may have used what was there before. The Sender
// switches once the client says that it has it. So no order of arrival can pair a part with the wrong model. It goes as
//
//	1 bit    the place
//	36 bits  that number
//	for each form, 1 bit: whether its code differs from that in the other place; if so, the code
type Model struct {
	codes [][2]*code // by table and audience
	size  int
}

type code struct {
	entropy.Code
	described bitpack.Writer
	private   bool // it is one viewer's
}

func newCode(c entropy.Code, private bool) *code {
	described := &code{Code: c, private: private}
	c.Describe(&described.described)
	return described
}

var plainCode = newCode(entropy.Code{}, false)

func (m *Model) code(table int, audience schema.Audience) *code {
	if m == nil {
		return plainCode
	}
	return m.codes[table][audience]
}

// newModel asks for the code of each form of a world, in order.
func newModel(tables int, forms func(table int) [2]*schema.Form, of func(table int, a schema.Audience) *code) *Model {
	m := &Model{codes: make([][2]*code, tables)}
	for table := range m.codes {
		c := of(table, schema.Everyone)
		m.codes[table] = [2]*code{c, c}
		if f := forms(table); f[schema.Owner] != f[schema.Everyone] {
			m.codes[table][schema.Owner] = of(table, schema.Owner)
		}
	}
	return m
}

func (l *Layout) forms(table int) [2]*schema.Form { return l.Tables[table].Forms }

// Size returns the bytes that the model takes to send to a client that has the one which it was fitted to replace.
func (m *Model) Size() int { return (m.size + 7) / 8 }

// Propose writes the message that gives the client the codes of two models: the one that all share, and the viewer's
// own. It reports false, and writes nothing, if the client has those or has yet to confirm others.
func (s *Sender) Propose(w *bitpack.Writer, shared, own *Model) bool {
	l := &s.history.layout
	wanted := func(table int, audience schema.Audience) *code {
		if l.Tables[table].isPrivate(audience) {
			return own.code(table, audience)
		}
		return shared.code(table, audience)
	}
	if s.proposed != nil || s.model.has(len(l.Tables), wanted) {
		return false
	}
	w.Bool(!s.place)
	w.Int(s.number, 0, MaxTick)
	s.proposed = newModel(len(l.Tables), l.forms, func(table int, audience schema.Audience) *code {
		c := wanted(table, audience)
		differs := c != s.model.code(table, audience)
		w.Bool(differs)
		if differs {
			w.Splice(&c.described, 0, c.described.Len())
		}
		return c
	})
	return true
}

func (m *Model) has(tables int, of func(table int, a schema.Audience) *code) bool {
	for table := range tables {
		for audience := range schema.Authority {
			if m.code(table, audience) != of(table, audience) {
				return false
			}
		}
	}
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
	second, after := in.Bool(), in.Int(0, MaxTick)
	forms := func(table int) [2]*schema.Form { return r.tables[table].Forms }
	m := newModel(len(r.tables), forms, func(table int, audience schema.Audience) *code {
		if in.Bool() {
			return &code{Code: entropy.Parse(in, forms(table)[audience])}
		}
		return r.placed(!second).code(table, audience)
	})
	if err := in.Err(); err != nil {
		return fmt.Errorf("reading a model: %w", err)
	}
	*r.placed(second) = placedModel{m, after}
	return nil
}
