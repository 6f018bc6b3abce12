package schema

import (
	"iter"
	"unsafe"
)

// Scaled ranges over the columns that are floats in steps, each with its value in steps, unrounded.
func (p *Plan) Scaled(at unsafe.Pointer) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i := range p.steps {
			s := &p.steps[i]
			if s.codec == scaled && !yield(s.column, loadFloat(s.memory, unsafe.Add(at, s.offset))/s.source.Step) {
				return
			}
		}
	}
}

// Steps returns the value that Scaled gives for one column.
func (p *Plan) Steps(at unsafe.Pointer, column int) float64 {
	for k, steps := range p.Scaled(at) {
		if k == column {
			return steps
		}
	}
	return 0
}

// SetSteps sets such a column to a value that may lie between two steps.
func (p *Plan) SetSteps(at unsafe.Pointer, column int, steps float64) {
	for i := range p.steps {
		if s := &p.steps[i]; s.column == column {
			storeFloat(s.memory, unsafe.Add(at, s.offset), steps*s.source.Step)
		}
	}
}

// UnpackSome is Unpack for the fields whose first column is picked, and leaves the others to the bit.
func (p *Plan) UnpackSome(at unsafe.Pointer, row []int64, picks func(*Column) bool) {
	for i := range p.steps {
		if picks(p.steps[i].source) {
			(&Plan{Table: p.Table, steps: p.steps[i : i+1]}).Unpack(at, row)
		}
	}
}
