// Package quake reads recorded Quake III matches as rows. It takes each field's type and width from the recording, and
// knows nothing of what any field means.
package quake

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Slots is how many entities a match can have.
const Slots = 1024

// Match is what one player was sent.
type Match struct {
	Name      string
	Table     *schema.Table
	Snapshots []Snapshot
}

// Snapshot is the entities that the player could see at one time.
type Snapshot struct {
	Tick     int
	Millis   int64 // on the server's clock, and rising from above 1
	Distance int   // how many ticks back Quake III's baseline was, or 0 for none
	Bits     int   // that Quake III spent on the entities
	Entities map[int32][]int64
}

// Load reads every match in a folder, or in its quake3 folder.
func Load(dir string) ([]Match, error) {
	const suffix = ".snapshots.csv"
	if _, err := os.Stat(filepath.Join(dir, "quake3", "fields.csv")); err == nil {
		dir = filepath.Join(dir, "quake3")
	}
	table, err := loadFields(filepath.Join(dir, "fields.csv"))
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	var matches []Match
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), suffix); ok && err == nil {
			m := Match{Name: name, Table: table}
			err = m.loadSnapshots(filepath.Join(dir, file.Name()))
			if err == nil {
				err = m.loadEntities(filepath.Join(dir, name+".entities.csv.gz"))
			}
			matches = append(matches, m)
		}
	}
	if err == nil && len(matches) == 0 {
		err = fmt.Errorf("%s has no NAME%s", dir, suffix)
	}
	return matches, err
}

func loadFields(path string) (*schema.Table, error) {
	var columns []schema.Column
	err := eachRecord(path, func(r *record) {
		if r.text("table") != "entities" {
			return
		}
		var c schema.Column
		switch kind, bits := r.text("kind"), r.integer("bits", 1, 32); kind {
		case "float32":
			c = schema.ExactColumn(schema.Float32)
		case "int":
			c.Min, c.Max = -1<<bits/2, 1<<bits/2-1
		case "uint":
			c.Max = 1<<bits - 1
		default:
			r.fail(fmt.Errorf("the kind %q is none of float32, int and uint", kind))
		}
		c.Name = r.text("field")
		columns = append(columns, c)
	})
	return schema.NewTable("entities", columns), err
}

func (m *Match) loadSnapshots(path string) error {
	millis := int64(1)
	return eachRecord(path, func(r *record) {
		// Quake III can send two snapshots with one time.
		millis = max(r.integer("server_time_ms", 0, 1<<32), millis+1)
		m.Snapshots = append(m.Snapshots, Snapshot{
			Tick: int(r.integer("tick", 0, 1<<30)), Millis: millis, Distance: int(r.integer("delta_distance", 0, 255)),
			Bits: int(r.integer("q3_entity_bits", 0, 1<<30)), Entities: map[int32][]int64{},
		})
	})
}

func (m *Match) loadEntities(path string) error {
	byTick := map[int64]map[int32][]int64{}
	for _, s := range m.Snapshots {
		byTick[int64(s.Tick)] = s.Entities
	}
	return eachRecord(path, func(r *record) {
		row := make([]int64, len(m.Table.Columns))
		for i := range row {
			if c := &m.Table.Columns[i]; c.Kind == schema.Float32 {
				row[i] = r.float(c)
			} else {
				row[i] = r.integer(c.Name, c.Min, c.Max)
			}
		}
		if entities := byTick[r.integer("tick", 0, 1<<30)]; entities != nil {
			entities[int32(r.integer("entity", 0, Slots-1))] = row
		} else {
			r.fail(errors.New("its tick has no snapshot"))
		}
	})
}

// A record is one line of a CSV file with a header. Its first error sticks.
type record struct {
	places map[string]int
	cells  []string
	err    error
}

func (r *record) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *record) text(column string) string {
	place, ok := r.places[column]
	if !ok {
		r.fail(fmt.Errorf("there is no column %s", column))
	}
	return r.cells[place]
}

func (r *record) integer(column string, lo, hi int64) int64 {
	n, err := strconv.ParseInt(r.text(column), 10, 64)
	if err != nil || n < lo || n > hi {
		r.fail(fmt.Errorf("%s is %q, not a whole number from %d to %d", column, r.text(column), lo, hi))
		return lo
	}
	return n
}

func (r *record) float(c *schema.Column) int64 {
	x, err := strconv.ParseFloat(r.text(c.Name), 32)
	v := schema.FromFloat(schema.Float32, x)
	if err != nil || c.Clamp(v) != v {
		r.fail(fmt.Errorf("%s is %q, not a finite number", c.Name, r.text(c.Name)))
	}
	return v
}

func eachRecord(path string, use func(*record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		text, err = gzip.NewReader(file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	lines, r := csv.NewReader(text), record{places: map[string]int{}}
	for line := 1; ; line++ {
		r.cells, r.err = lines.Read()
		switch {
		case errors.Is(r.err, io.EOF):
			return nil
		case r.err != nil:
		case line == 1:
			for place, column := range r.cells {
				r.places[column] = place
			}
		default:
			use(&r)
		}
		if r.err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, r.err)
		}
	}
}
