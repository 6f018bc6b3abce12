package inspector

import (
	"cmp"
	"math"
	"slices"

	"github.com/riposte-net/riposte"
)

// causes is the corrections since a monitor began to watch.
type causes struct {
	total, late int
	byField     map[field]cause
	recent      ring[correction]
}

// A cause is a field that was mispredicted. The zero field stands for a row that Predict read and does not predict.
type cause struct {
	field
	Count int     `json:"count"`
	Sum   float64 `json:"sum"` // of the sizes of the errors
	Worst float64 `json:"worst"`
}

type correction struct {
	Tick       riposte.Tick     `json:"tick"`
	Player     riposte.PlayerID `json:"player"`
	Name       string           `json:"name"`
	Late       bool             `json:"late"` // the authority had to do without one of the inputs
	Mismatches []mismatch       `json:"mismatches"`
}

type mismatch struct {
	field
	By float64 `json:"by"`
}

func newCauses(kept int) causes {
	return causes{byField: map[field]cause{}, recent: newRing[correction](kept)}
}

// Corrected notes a correction.
func (m *Monitor) Corrected(c riposte.Correction) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.find(c.Player)
	if s == nil || !m.watching {
		return
	}
	s.sums.corrections++
	noted := correction{c.Tick, c.Player, s.Name, s.missedAny(c.Since, c.Tick), make([]mismatch, len(c.Mismatches))}
	for i, wrong := range c.Mismatches {
		noted.Mismatches[i] = mismatch{field{wrong.Table, wrong.Field}, wrong.By}
	}
	m.causes.add(noted)
}

func (c *causes) add(noted correction) {
	c.recent.add(noted)
	c.total++
	if noted.Late {
		c.late++
	}
	if len(noted.Mismatches) == 0 {
		c.blame(mismatch{})
	}
	for _, wrong := range noted.Mismatches {
		c.blame(wrong)
	}
}

func (c *causes) blame(wrong mismatch) {
	old, size := c.byField[wrong.field], math.Abs(wrong.By)
	c.byField[wrong.field] = cause{wrong.field, old.Count + 1, old.Sum + size, max(old.Worst, size)}
}

type causesState struct {
	Total  int          `json:"total"`
	Late   int          `json:"late"`
	Fields []cause      `json:"fields"` // the commonest first
	Recent []correction `json:"recent"` // the newest last
}

func (c *causes) state() causesState {
	s := causesState{c.total, c.late, []cause{}, append([]correction{}, c.recent.latest(c.total)...)}
	for _, f := range c.byField {
		s.Fields = append(s.Fields, f)
	}
	slices.SortFunc(s.Fields, func(a, b cause) int { return cmp.Or(b.Count-a.Count, a.compare(b.field)) })
	return s
}
