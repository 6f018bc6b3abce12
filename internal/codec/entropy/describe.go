package entropy

import (
	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Describe writes the code for Parse.
func (c *Code) Describe(w *bitpack.Writer) {
	for _, code := range [...]*rowCode{c.update, c.create} {
		w.Bool(code != nil)
		if code != nil {
			code.describe(w)
		}
	}
}

// Parse reads a code for a form. If the reader has no error afterwards, the code is safe to decode anything with.
func Parse(r *bitpack.Reader, f *schema.Form) (c Code) {
	for _, code := range [...]**rowCode{&c.update, &c.create} {
		if r.Bool() {
			*code = parseRowCode(r, f.Columns)
		}
	}
	return c
}

func (c *rowCode) describe(w *bitpack.Writer) {
	for i := range c.masks {
		c.masks[i].describe(w)
	}
	for i := range c.fields {
		c.fields[i].describe(w)
	}
}

func parseRowCode(r *bitpack.Reader, columns []schema.Column) *rowCode {
	c := new(rowCode)
	for first := 0; first < len(columns) && r.Err() == nil; first += blockSize {
		c.masks = append(c.masks, parseMaskCode(r, min(blockSize, len(columns)-first)))
	}
	for i := 0; i < len(columns) && r.Err() == nil; i++ {
		c.fields = append(c.fields, parseFieldCode(r, columns, i))
	}
	return c
}

func (m *maskCode) describe(w *bitpack.Writer) {
	w.Uvarint(uint64(len(m.common.values)), 3)
	for _, mask := range m.common.values {
		writeMask(w, uint64(mask))
	}
	// The tables after the first belong to one context each, in order.
	for _, table := range m.tableOf {
		w.Bool(table != 0)
	}
	for i := range m.tables {
		m.tables[i].describe(w)
	}
}

func parseMaskCode(r *bitpack.Reader, columns int) (m maskCode) {
	masks := make([]int64, r.Count(3, maxMasks))
	for i := range masks {
		masks[i] = int64(readMask(r, columns))
	}
	m.common, m.tableOf = newDictionary(masks), make([]uint8, len(masks)+2)
	tables := 1
	for context := range m.tableOf {
		if r.Bool() {
			m.tableOf[context] = uint8(tables)
			tables++
		}
	}
	if tables > maxMaskTables {
		r.Fail(errModel)
	}
	for ; tables > 0 && r.Err() == nil; tables-- {
		m.tables = append(m.tables, parseHuffman(r, 1+len(masks)))
	}
	return m
}

func (f *fieldCode) describe(w *bitpack.Writer) {
	w.Int(int64(f.rule), 0, int64(ruleCount-1))
	w.Uvarint(uint64(f.source), 0)
	if f.rule >= byLine {
		w.Varint(f.factor, factorBits-4)
	}
	w.Uvarint(uint64(len(f.common.values)), 0)
	last := int64(0)
	for _, v := range f.common.values {
		w.Varint(v-last, 4)
		last = v
	}
	w.Uvarint(uint64(len(f.cuts)), 0)
	if len(f.cuts) > 0 {
		w.Int(int64(f.clue), 0, int64(clueCount-1))
	}
	for _, cut := range f.cuts {
		w.Int(int64(cut), 0, clueValues-1)
	}
	for i := range f.tables {
		f.tables[i].describe(w)
	}
}

func parseFieldCode(r *bitpack.Reader, columns []schema.Column, i int) (f fieldCode) {
	f.rule = rule(r.Int(0, int64(ruleCount-1)))
	f.source = r.Count(0, f.rule.sources(i, len(columns))-1)
	if f.rule >= byLine {
		f.factor = r.Varint(factorBits - 4)
	}
	common, last := make([]int64, r.Count(0, maxCommon)), int64(0)
	for k := range common {
		last += r.Varint(4)
		common[k] = checked(r, &columns[i], last)
	}
	f.common = newDictionary(common)
	f.cuts = make([]uint8, r.Count(0, maxTables-1))
	if len(f.cuts) > 0 {
		f.clue = clue(r.Int(0, int64(clueCount-1)))
	}
	for k := range f.cuts {
		f.cuts[k] = uint8(r.Int(0, clueValues-1))
	}
	for range len(f.cuts) + 1 {
		f.tables = append(f.tables, parseHuffman(r, f.symbols()))
	}
	f.bind(columns, i)
	return f
}
