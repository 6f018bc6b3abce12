package world

import (
	"errors"
	"fmt"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Mistakes reports each mistake in a game's rules once.
type Mistakes struct {
	// Report may be nil.
	Report func(error)
	// IsDefault says that the game gave no Report, so whatever runs the match may put in a better one.
	IsDefault bool
	seen      map[[2]string]bool
}

// Add reports that something has a problem.
func (m *Mistakes) Add(subject, problem string) {
	if m.IsNew(subject, problem) {
		m.Report(errors.New(subject + " " + problem))
	}
}

// IsNew reports whether a mistake is to be reported, and remembers it.
func (m *Mistakes) IsNew(subject, problem string) bool {
	if m.Report == nil || m.seen[[2]string{subject, problem}] {
		return false
	}
	if m.seen == nil {
		m.seen = map[[2]string]bool{}
	}
	m.seen[[2]string{subject, problem}] = true
	return true
}

// Clamped reports a value that was out of its column's range.
func (m *Mistakes) Clamped(c *schema.Column) {
	const problem = "went out of the range that Describe gives it"
	if !m.IsNew(c.Name, problem) {
		return
	}
	limits := ""
	if c.Kind == schema.Number && c.Step == 0 {
		limits = fmt.Sprintf(", %d to %d", c.Min, c.Max)
	} else if c.Kind == schema.Number {
		limits = fmt.Sprintf(", %.9g to %.9g", float64(c.Min)*c.Step, float64(c.Max)*c.Step)
	}
	m.Report(fmt.Errorf("%s %s%s, and was clamped: widen the range, or keep the value within it", c.Name, problem, limits))
}

// Check takes what a plan's Pack returned.
func (m *Mistakes) Check(plan *schema.Plan, column int) {
	if column != schema.Fine {
		m.Clamped(&plan.Columns[column])
	}
}
