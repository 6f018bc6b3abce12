package riposte

import (
	"reflect"

	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/inspect"
)

func init() {
	inspect.PartOf = func(t reflect.Type) (inspect.Part, bool) {
		p, ok := reflect.New(t).Interface().(interface{ inspect() inspect.Part })
		if !ok || t.PkgPath() != reflect.TypeFor[Fields]().PkgPath() { // a game's struct may embed a part
			return inspect.Part{}, false
		}
		return p.inspect(), true
	}
}

// visited makes the Part of a field F whose rows are lent through one T, so that none escapes to the heap.
func visited[F, T any](kind inspect.Kind, visit func(*F, *T, reflect.Value, inspect.Visitor)) inspect.Part {
	row := new(T)
	lent := reflect.ValueOf(row).Elem()
	return inspect.Part{Kind: kind, Row: lent.Type(), Visit: func(f any, v inspect.Visitor) {
		visit(f.(*F), row, lent, v)
	}}
}

func (*Value[T]) inspect() inspect.Part {
	return visited(inspect.Value, func(value *Value[T], row *T, lent reflect.Value, v inspect.Visitor) {
		*row = value.Get()
		v.Row(0, 0, lent)
	})
}

func (*PerPlayer[T]) inspect() inspect.Part {
	return visited(inspect.PerPlayer, func(p *PerPlayer[T], row *T, lent reflect.Value, v inspect.Visitor) {
		for id, value := range p.all {
			*row = value
			v.Row(0, uint32(id), lent)
		}
	})
}

func (*Table[T]) inspect() inspect.Part {
	return visited(inspect.Table, func(t *Table[T], row *T, lent reflect.Value, v inspect.Visitor) {
		for id, value := range t.all {
			*row = value
			v.Row(uint64(id), uint32(t.Owner(id)), lent)
		}
		for id, destroyed := range t.gone {
			v.Gone(uint64(id), destroyed)
		}
	})
}

func (*Events[T]) inspect() inspect.Part {
	return visited(inspect.Events, func(e *Events[T], row *T, lent reflect.Value, v inspect.Visitor) {
		each(&e.stream, events.Fired, func(from PlayerID, event T) bool {
			*row = event
			v.Row(0, uint32(from), lent)
			return true
		})
	})
}

func (*Level[T]) inspect() inspect.Part {
	return inspect.Part{Kind: inspect.Level, Row: reflect.TypeFor[T](), Visit: func(l any, v inspect.Visitor) {
		v.Row(0, 0, reflect.ValueOf(l.(*Level[T]).Get()).Elem())
	}}
}

func (*Commands[T]) inspect() inspect.Part {
	return inspect.Part{Kind: inspect.Commands, Row: reflect.TypeFor[T](), Send: func(c any, command reflect.Value) error {
		return c.(*Commands[T]).Send(command.Interface().(T))
	}}
}
