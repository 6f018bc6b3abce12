package ripostetest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A source is the functions and variables of one folder. It goes by names alone, since types would need every import.
type source struct {
	positions *token.FileSet
	functions []*function
	named     map[string][]*function // a method too, whatever its receiver
	variables map[string]variable
	answers   sync.Map // by place
}

type variable struct{ dice bool }

type function struct {
	ast.Node
	imports map[string]string // by the name that its file gives them
	locals  map[string]bool   // of the whole declaration that it is in
}

var sources sync.Map

func sourceOf(dir string) *source {
	read, _ := sources.LoadOrStore(dir, sync.OnceValue(func() *source {
		s := &source{positions: token.NewFileSet(), named: map[string][]*function{}, variables: map[string]variable{}}
		paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		for _, path := range paths {
			if file, err := parser.ParseFile(s.positions, path, nil, parser.SkipObjectResolution); err == nil {
				s.add(file)
			}
		}
		return s
	}))
	return read.(func() *source)()
}

func (s *source) add(file *ast.File) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		imported = strings.TrimSuffix(imported, "/v2")
		if spec.Name != nil {
			imports[spec.Name.Name] = imported
		} else {
			imports[path.Base(imported)] = imported
		}
	}
	for _, declaration := range file.Decls {
		if d, ok := declaration.(*ast.GenDecl); ok && d.Tok == token.VAR {
			for _, spec := range d.Specs {
				s.addVariables(spec.(*ast.ValueSpec), imports)
			}
		}
		locals := map[string]bool{}
		for node := range ast.Preorder(declaration) {
			for _, name := range localsOf(node) {
				locals[name] = true
			}
			switch n := node.(type) {
			case *ast.FuncLit:
				s.functions = append(s.functions, &function{n, imports, locals})
			case *ast.FuncDecl:
				f := &function{n, imports, locals}
				s.functions, s.named[n.Name.Name] = append(s.functions, f), append(s.named[n.Name.Name], f)
			}
		}
	}
}

func (s *source) addVariables(spec *ast.ValueSpec, imports map[string]string) {
	var v variable
	ast.Inspect(spec, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok && imports[fmt.Sprint(selector.X)] == "math/rand" {
			v.dice = true
		}
		_, isFunction := node.(*ast.FuncLit)
		return !isFunction
	})
	for _, name := range spec.Names {
		s.variables[name.Name] = v
	}
}

// localsOf returns the names that a node declares within a function.
func localsOf(node ast.Node) (names []string) {
	switch n := node.(type) {
	case *ast.Field:
		return spell(n.Names...)
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			return spell(n.Lhs...)
		}
	case *ast.RangeStmt:
		return spell(n.Key, n.Value)
	case *ast.DeclStmt:
		for _, spec := range n.Decl.(*ast.GenDecl).Specs {
			if value, ok := spec.(*ast.ValueSpec); ok {
				names = append(names, spell(value.Names...)...)
			}
		}
	}
	return names
}

func spell[E ast.Expr](identifiers ...E) (names []string) {
	for _, identifier := range identifiers {
		names = append(names, fmt.Sprint(identifier))
	}
	return names
}

// variableIn returns the package's variable of which an expression in f is a part.
func (s *source) variableIn(f *function, e ast.Expr) (name string, v variable, ok bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok = s.variables[e.Name]
		return e.Name, v, ok && e.Name != "_" && !f.locals[e.Name]
	case *ast.SelectorExpr:
		return s.variableIn(f, e.X)
	case *ast.IndexExpr:
		return s.variableIn(f, e.X)
	case *ast.StarExpr:
		return s.variableIn(f, e.X)
	}
	return "", v, false
}

func (s *source) declared(name string, isMethod bool) []*function {
	return slices.DeleteFunc(slices.Clone(s.named[name]), func(f *function) bool {
		return (f.Node.(*ast.FuncDecl).Recv != nil) != isMethod
	})
}

func (s *source) place(node ast.Node) string {
	at := s.positions.Position(node.Pos())
	return fmt.Sprint(filepath.Base(at.Filename), ":", at.Line)
}
