package schema

import "github.com/riposte-net/riposte/geom"

// Teleported reports whether two rows differ in a column that forbids blending them.
func (t *Table) Teleported(a, b []int64) bool {
	for i := range t.Columns {
		if t.Columns[i].Teleports && a[i] != b[i] {
			return true
		}
	}
	return false
}

// Blend moves the Lerp columns of row a share of the way to next. The result is the same on every target, so an
// authority can work out exactly what a client drew.
func (t *Table) Blend(row, next []int64, share float64) {
	if share == 0 || t.Teleported(row, next) {
		return
	}
	for i := 0; i < len(t.Columns); i++ {
		switch c := &t.Columns[i]; {
		case !c.Lerp:
		case c.Kind == Rotation:
			from, to := unpackRotation(row[i:], c.Max), unpackRotation(next[i:], c.Max)
			packRotation(row[i:], from.Nlerp(to, share), c.Max)
			i += 2
		case row[i] != next[i]:
			row[i] = c.Move(row[i], geom.Mul(c.Distance(next[i], row[i]), share))
		}
	}
}
