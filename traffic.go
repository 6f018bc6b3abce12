package riposte

import "github.com/riposte-net/riposte/internal/codec/replica"

// Traffic is the bytes that an authority has spent on one thing, for all players together.
type Traffic struct {
	// Table is a field of the world, or "roster" or "notices", which the library adds. It is empty for the snapshots'
	// own headers.
	Table string `json:"table"`
	// Field is a field of the table's rows, such as "Soldier.Pos.X". It is empty for the bytes that say which rows and
	// fields changed, and for events, which are counted whole.
	Field string  `json:"field"`
	Bytes float64 `json:"bytes"`
}

// CountTraffic starts counting the bytes of snapshots and events from zero, or stops. Counting about
// doubles the time that snapshots take to make.
func (a *Authority[W, I]) CountTraffic(count bool) {
	a.tally, a.events.Bits = nil, nil
	if count {
		a.tally, a.events.Bits = replica.NewTally(a.rules.layout), make([]int64, len(a.world.events))
	}
	a.history.Count(a.tally)
}

// Traffic returns where the bytes have gone since CountTraffic, in the order of the world's fields. It leaves out
// levels, models, the headers of event messages and the transport's own bytes.
func (a *Authority[W, I]) Traffic() (all []Traffic) {
	if a.tally == nil {
		return nil
	}
	add := func(table, field string, bits int64) {
		if n := len(all) - 1; n >= 0 && all[n].Table == table && all[n].Field == field {
			all[n].Bytes += float64(bits) / 8 // another column of the same field
		} else if bits > 0 {
			all = append(all, Traffic{table, field, float64(bits) / 8})
		}
	}
	headers := a.tally.Total
	for _, t := range a.world.tables {
		tally := a.tally.Tables[t.Number]
		for i, bits := range tally.Columns {
			add(t.Name, t.Columns[i].Name, bits)
			tally.Total -= bits
		}
		add(t.Name, "", tally.Total)
		headers -= a.tally.Tables[t.Number].Total
	}
	for _, s := range a.world.events {
		add(s.Name, "", a.events.Bits[s.number])
	}
	add("", "", headers)
	return all
}
