package declare

import (
	"cmp"
	"fmt"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/riposte-net/riposte/internal/browser/shape"
)

// nothing is the type of a struct of which no field crosses.
const nothing = "Record<never, never>"

// A declarer spells Go's types in TypeScript, and declares the named ones as it meets them. The first mistake sticks.
type declarer struct {
	text     strings.Builder
	taken    names
	declared map[*types.Named]string
	within   []*types.Named
	enums    []*types.Named
	err      error
}

func newDeclarer() *declarer {
	d := &declarer{taken: names{}, declared: map[*types.Named]string{}}
	for _, name := range []string{"View", "Match", "Promise", "Record", "Uint8Array", "riposte"} {
		d.taken[name] = true
	}
	d.define(nil, "PlayerID", "riposte.PlayerID")
	d.define(nil, "ID", "riposte.ID")
	return d
}

func (d *declarer) fail(err error) string {
	d.err = cmp.Or(d.err, err)
	return "never"
}

// define declares a type, and returns the name that it got.
func (d *declarer) define(pkg *types.Package, name, spelling string) string {
	name = d.taken.claim(pkg, name)
	if strings.HasPrefix(spelling, "{") && strings.HasSuffix(spelling, "}") {
		fmt.Fprintf(&d.text, "export interface %s %s\n\n", name, spelling)
	} else {
		fmt.Fprintf(&d.text, "export type %s = %s;\n\n", name, spelling)
	}
	return name
}

// spell returns a type in TypeScript. The path is what errors call it.
func (d *declarer) spell(t types.Type, path string) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return d.spellNamed(t, path)
	case *types.Struct:
		return block(d.members(t, path))
	case *types.Pointer:
		return d.spell(t.Elem(), path) + " | null"
	case *types.Array:
		return d.spellList(t.Elem(), path)
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return "Uint8Array"
		}
		return d.spellList(t.Elem(), path)
	case *types.Basic:
		switch {
		case t.Kind() == types.Bool:
			return "boolean"
		case t.Kind() == types.String:
			return "string"
		case t.Kind() == types.Uint64:
			return "bigint"
		case t.Info()&(types.IsInteger|types.IsFloat) != 0 && t.Kind() != types.Uintptr:
			return "number"
		}
	}
	return d.fail(shape.Refusal(path, "a "+types.TypeString(t, (*types.Package).Name)))
}

func (d *declarer) spellList(element types.Type, path string) string {
	spelling := d.spell(element, path)
	if strings.HasSuffix(spelling, " | null") {
		spelling = "(" + spelling + ")"
	}
	return spelling + "[]"
}

func (d *declarer) spellNamed(t *types.Named, path string) string {
	name := t.Obj().Name()
	switch {
	case is(t, "time", "Duration"):
		return "number"
	case is(t, rootPath, "PlayerID", "ID"):
		return name
	case is(t, rootPath, "Value", "Level"):
		return d.spell(t.TypeArgs().At(0), path)
	case is(t, rootPath, "PerPlayer", "Table", "Events"):
		return "riposte." + name + "<" + d.spell(t.TypeArgs().At(0), path) + ">"
	case d.declared[t] != "":
		return d.declared[t]
	case slices.ContainsFunc(d.within, func(outer *types.Named) bool { return types.Identical(outer, t) }):
		return d.fail(shape.Refusal(path, "a type that holds itself"))
	}
	d.within = append(d.within, t)
	spelling := d.spell(t.Underlying(), path)
	d.within = d.within[:len(d.within)-1]
	if spelling == nothing || t.TypeArgs().Len() > 0 {
		return spelling
	}
	if _, ok := t.Underlying().(*types.Basic); ok {
		d.enums = append(d.enums, t)
	}
	d.declared[t] = d.define(t.Obj().Pkg(), name, spelling)
	return d.declared[t]
}

func (d *declarer) members(t types.Type, path string) (members []string) {
	for name, f := range fields(t) {
		spelling := d.spell(f.Type(), path+"."+f.Name())
		if spelling != nothing || is(f.Type(), rootPath, "Value", "Level") {
			members = append(members, name+": "+spelling)
		}
	}
	return members
}

// fields ranges over those of a struct that cross, with the page's names for them.
func fields(t types.Type) iter.Seq2[string, *types.Var] {
	return func(yield func(string, *types.Var) bool) {
		s, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < s.NumFields(); i++ {
			if name, crosses := shape.FieldName(s.Field(i).Name(), s.Tag(i)); crosses && !yield(name, s.Field(i)) {
				return
			}
		}
	}
}

func block(members []string) string {
	if len(members) == 0 {
		return nothing
	}
	return "{\n\t" + strings.ReplaceAll(strings.Join(members, ";\n"), "\n", "\n\t") + ";\n}"
}

// is reports whether a type is a package's, under one of some names.
func is(t types.Type, pkg string, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg && slices.Contains(names, named.Obj().Name())
}
