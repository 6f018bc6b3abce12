package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/persist/replay"
)

// csvFormat has a column for each field of each table. A line fills those of its own.
type csvFormat struct {
	w     *csv.Writer
	first []int // by table: the column of its first field
	cells []string
}

func newCSV(w io.Writer, tables []*exportedTable) *csvFormat {
	f := &csvFormat{w: csv.NewWriter(w), cells: []string{"tick", "table", "op", "id", "player", "to"}}
	for _, t := range tables {
		f.first = append(f.first, len(f.cells))
		if t == nil {
			continue
		}
		for _, leaf := range t.leaves {
			f.cells = append(f.cells, cell(t.Name+"."+leaf.Name))
		}
	}
	_ = f.w.Write(f.cells) // the error sticks
	return f
}

func (f *csvFormat) write(l line) error {
	clear(f.cells)
	copy(f.cells, []string{cell(l.tick), cell(l.table.Name), opNames[l.Op], "", cell(l.Identity.Owner), cell(l.To)})
	if id, ok := l.id(); ok {
		f.cells[3] = cell(id)
	}
	for i := 0; i < len(l.table.leaves) && l.Op != replay.Remove; i++ {
		f.cells[f.first[l.Table]+i] = cell(l.table.leaves[i].Value(l.Values))
	}
	return f.w.Write(f.cells)
}

func (f *csvFormat) flush() error {
	f.w.Flush()
	return f.w.Error()
}

// cell puts an apostrophe before text that a spreadsheet would take for a formula.
func cell(value any) string {
	text, isText := value.(string)
	if !isText {
		return fmt.Sprint(value)
	}
	if strings.IndexAny(text, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

type jsonLines struct {
	w       *bufio.Writer
	encoder *json.Encoder
}

type jsonLine struct {
	Tick   int64          `json:"tick"`
	Table  string         `json:"table"`
	Op     string         `json:"op"`
	ID     string         `json:"id,omitempty"`
	Player uint32         `json:"player"`
	To     uint32         `json:"to"`
	Fields map[string]any `json:"fields,omitempty"`
}

func newJSONLines(w io.Writer) jsonLines {
	buffered := bufio.NewWriter(w)
	return jsonLines{buffered, json.NewEncoder(buffered)}
}

func (f jsonLines) write(l line) error {
	out := jsonLine{Tick: l.tick, Table: l.table.Name, Op: opNames[l.Op], Player: l.Identity.Owner, To: l.To}
	if id, ok := l.id(); ok {
		out.ID = strconv.FormatUint(id, 10)
	}
	if l.Op != replay.Remove {
		out.Fields = make(map[string]any, len(l.table.leaves))
		for _, leaf := range l.table.leaves {
			out.Fields[leaf.Name] = forJSON(leaf.Value(l.Values), l.table.Columns[leaf.From:leaf.To])
		}
	}
	return f.encoder.Encode(out)
}

func (f jsonLines) flush() error { return f.w.Flush() }

// forJSON makes text of a row's id, which most readers of JSON would round, and null of what is not a number.
func forJSON(value any, columns []schema.Column) any {
	finite := true
	switch v := value.(type) {
	case uint64:
		width := 0
		for i := range columns {
			width += columns[i].Width()
		}
		if width > 53 {
			return strconv.FormatUint(v, 10)
		}
	case float32:
		finite = math.Abs(float64(v)) <= math.MaxFloat32
	case float64:
		finite = math.Abs(v) <= math.MaxFloat64
	}
	if !finite {
		return nil
	}
	return value
}
