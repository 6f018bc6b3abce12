package server

import "github.com/riposte-net/riposte/internal/codec/replica"

// Traffic is as in the root package.
type Traffic struct {
	Table, Field string
	Bytes        float64
}

// CountTraffic starts counting the bytes of snapshots and events from zero, or stops.
func (m *Match) CountTraffic(count bool) {
	m.snapshots.tally, m.events.Bits = nil, nil
	if count {
		m.snapshots.tally, m.events.Bits = replica.NewTally(m.rules.Layout), make([]int64, len(m.World.Events))
	}
	m.history.Count(m.snapshots.tally)
}

// Traffic returns where the bytes have gone since CountTraffic.
func (m *Match) Traffic() (all []Traffic) {
	if m.snapshots.tally == nil {
		return nil
	}
	add := func(table, field string, bits int64) {
		if n := len(all) - 1; n >= 0 && all[n].Table == table && all[n].Field == field {
			all[n].Bytes += float64(bits) / 8 // another column of the same field
		} else if bits > 0 {
			all = append(all, Traffic{table, field, float64(bits) / 8})
		}
	}
	headers := m.snapshots.tally.Total
	for _, t := range m.World.Tables {
		tally := m.snapshots.tally.Tables[t.Number]
		for i, bits := range tally.Columns {
			add(t.Name, t.Columns[i].Name, bits)
			tally.Total -= bits
		}
		add(t.Name, "", tally.Total)
		headers -= m.snapshots.tally.Tables[t.Number].Total
	}
	for _, s := range m.World.Events {
		add(s.Name, "", m.events.Bits[s.Number])
	}
	add("", "", headers)
	return all
}
