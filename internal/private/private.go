// Package private lets the library's packages share a part of a public type that is not for its users, such as the
// engine within an Authority. The type embeds a [Field], under an unexported alias whose name begins with "private".
package private

// A Field holds a value that only this package's functions reach.
type Field[T any] struct{ value T }

func (f Field[T]) get() T    { return f.value }
func (f *Field[T]) edit() *T { return &f.value } //nolint:unused // Edit calls it

// A Holder is a type that embeds a Field.
type Holder[T any] interface{ get() T }

// Get returns a holder's value. H is a type parameter, so that a holder is not copied to the heap.
func Get[T any, H Holder[T]](holder H) T { return holder.get() }

// Edit returns a holder's value to change.
func Edit[T any](holder interface{ edit() *T }) *T { return holder.edit() }
