package riposte

// Value is a single row that nobody owns, such as the state of the round. It starts at zero.
type Value[T any] struct {
	rows rows[T]
}

func (v *Value[T]) bind(w *world, name string) error {
	err := v.rows.bindTo(&w.tables, w, name, 1)
	w.single = append(w.single, v.rows.table)
	return err
}

// Get returns a copy of the value.
func (v *Value[T]) Get() T {
	value, _ := v.rows.get(v.rows.table.At(0))
	return value
}

// Edit returns the value to change during this tick.
func (v *Value[T]) Edit() *T {
	if value := v.rows.edit(v.rows.table.At(0)); value != nil {
		return value
	}
	return &v.rows.spare // a client that has yet to be sent it
}
