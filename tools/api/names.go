package main

import (
	"errors"
	"fmt"
	"go/types"
	"os"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// browserPackages have their content only when built for js/wasm.
var browserPackages = []string{"./web/page", "./web/bridge"}

// goNames describes the exported names of the public packages.
func goNames() (lines []string, err error) {
	const mode = packages.NeedName | packages.NeedTypes
	native, err := packages.Load(&packages.Config{Mode: packages.NeedName}, "./...")
	if err != nil {
		return nil, err
	}
	var public []string
	for _, p := range native {
		if p.Name != "main" && !isInternal(p.PkgPath) {
			public = append(public, p.PkgPath)
		}
	}
	native, nativeErr := packages.Load(&packages.Config{Mode: mode}, public...)
	wasm, wasmErr := packages.Load(&packages.Config{
		Mode:       mode,
		Env:        append(os.Environ(), "GOOS=js", "GOARCH=wasm"),
		BuildFlags: []string{"-trimpath"}, // as clients are built, to share what they have compiled
	}, browserPackages...)
	all := slices.Concat(native, wasm)
	if err := errors.Join(nativeErr, wasmErr); err != nil || packages.PrintErrors(all) > 0 {
		return nil, errors.Join(errors.New("the packages cannot be loaded"), err)
	}
	for _, p := range all {
		lines = append(lines, describe(p.Types)...)
	}
	return lines, nil
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// A describer writes lines that change with whatever could break a caller, and not with a parameter's name.
type describer struct {
	pkg   *types.Package
	lines []string
}

func describe(pkg *types.Package) []string {
	d := &describer{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			d.object(object)
		}
	}
	return d.lines
}

func (d *describer) add(format string, args ...any) {
	path := strings.TrimPrefix(strings.TrimPrefix(d.pkg.Path(), "github.com/riposte-net/"), "riposte/")
	d.lines = append(d.lines, "go "+path+": "+fmt.Sprintf(format, args...))
}

func (d *describer) object(object types.Object) {
	switch o := object.(type) {
	case *types.Const:
		d.add("%s const %s = %s", o.Name(), d.text(o.Type()), o.Val().ExactString())
	case *types.Var:
		d.add("%s var %s", o.Name(), d.text(o.Type()))
	case *types.Func:
		d.add("%s%s %s", o.Name(), d.parameters(o.Signature().TypeParams()), d.text(o.Type()))
	case *types.TypeName:
		d.declared(o.Name(), o.Type())
	}
}

func (d *describer) declared(name string, t types.Type) {
	head := name
	if generic, ok := t.(interface{ TypeParams() *types.TypeParamList }); ok {
		head += d.parameters(generic.TypeParams())
	}
	if _, isAlias := t.(*types.Alias); isAlias {
		named, ok := types.Unalias(t).(*types.Named)
		if !ok || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path()) {
			d.add("%s type = %s", head, d.text(types.Unalias(t)))
			return
		}
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		d.add("%s type struct", head)
		d.fields(name, fields)
		if types.Comparable(t) && isPlain(fields) && !strings.HasSuffix(name, "Config") {
			d.add("%s is comparable", name)
		}
	} else {
		d.add("%s type %s", head, d.text(t.Underlying())) // an interface whole, since a new method breaks its makers
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := "pointer"
		if types.NewMethodSet(t).Lookup(nil, method.Obj().Name()) != nil {
			receiver = "value"
		}
		d.add("%s.%s %s method %s", name, method.Obj().Name(), receiver, d.text(method.Type()))
	}
}

// isPlain reports whether a struct is all exported fields, and so a value that a user might compare. A Config is not
// promised to stay so.
func isPlain(s *types.Struct) bool {
	return !slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return !f.Exported() })
}

func (d *describer) fields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && !field.Exported() {
			d.fields(owner, inner)
		}
		if !field.Exported() {
			continue
		}
		kind := "field"
		if field.Embedded() {
			kind = "embedded"
		}
		if key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ","); key != "" {
			kind += " (json " + key + ")"
		}
		d.add("%s.%s %s %s", owner, field.Name(), kind, d.text(field.Type()))
	}
}

func (d *describer) parameters(list *types.TypeParamList) string {
	var all []string
	for p := range list.TypeParams() {
		all = append(all, p.Obj().Name()+" "+d.text(p.Constraint().Underlying()))
	}
	if all == nil {
		return ""
	}
	return "[" + strings.ReplaceAll(strings.Join(all, ", "), "interface{}", "any") + "]"
}

func (d *describer) text(t types.Type) string {
	return types.TypeString(unnamed(t), func(p *types.Package) string {
		if p.Path() == d.pkg.Path() {
			return ""
		}
		return p.Name()
	})
}

// unnamed takes the parameters' names out of a function's type, or of an interface's methods.
func unnamed(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Signature:
		strip := func(tuple *types.Tuple) *types.Tuple {
			var all []*types.Var
			for v := range tuple.Variables() {
				all = append(all, types.NewParam(0, nil, "", unnamed(v.Type())))
			}
			return types.NewTuple(all...)
		}
		return types.NewSignatureType(nil, nil, nil, strip(t.Params()), strip(t.Results()), t.Variadic())
	case *types.Interface:
		if !t.IsMethodSet() || t.Empty() {
			return t
		}
		var methods []*types.Func
		for m := range t.Methods() {
			methods = append(methods, types.NewFunc(0, m.Pkg(), m.Name(), unnamed(m.Type()).(*types.Signature)))
		}
		return types.NewInterfaceType(methods, nil)
	}
	return t
}
