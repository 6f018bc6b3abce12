package ripostetest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/riposte-net/riposte"
)

// findImpurities reports each use of the clock, or of chance that has no seed, in a game's rules and in what they call
// within their package. It reads their source, and finds nothing where that is not on the disk.
func findImpurities[W, I any](g *riposte.Game[W, I], report func(error)) {
	for _, rule := range []struct {
		name string
		f    any
	}{{"Predict", g.Predict}, {"Advance", g.Advance}, {"Step", g.Step}, {"Join", g.Join}, {"Leave", g.Leave}} {
		if f := runtime.FuncForPC(reflect.ValueOf(rule.f).Pointer()); f != nil {
			file, line := f.FileLine(f.Entry())
			for _, use := range sourceOf(filepath.Dir(file)).impurities(file, line) {
				report(fmt.Errorf("%s %s", rule.name, use))
			}
		}
	}
}

// A source is the functions of one folder.
type source struct {
	positions *token.FileSet
	functions []*function
	named     map[string][]*function // a method too, whatever its receiver
	answers   sync.Map               // by place
}

type function struct {
	ast.Node
	imports map[string]string // by the name that its file gives them
}

var sources sync.Map

func sourceOf(dir string) *source {
	read, _ := sources.LoadOrStore(dir, sync.OnceValue(func() *source {
		s := &source{positions: token.NewFileSet(), named: map[string][]*function{}}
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
	for node := range ast.Preorder(file) {
		switch n := node.(type) {
		case *ast.FuncLit:
			s.functions = append(s.functions, &function{n, imports})
		case *ast.FuncDecl:
			f := &function{n, imports}
			s.functions, s.named[n.Name.Name] = append(s.functions, f), append(s.named[n.Name.Name], f)
		}
	}
}

// impurities describes those of the innermost function at a place.
func (s *source) impurities(file string, line int) (uses []string) {
	place := fmt.Sprint(file, ":", line)
	if known, ok := s.answers.Load(place); ok {
		return known.([]string)
	}
	var reached []*function
	for _, f := range s.functions {
		from, to := s.positions.Position(f.Pos()), s.positions.Position(f.End())
		if filepath.ToSlash(from.Filename) == file && from.Line <= line && line <= to.Line {
			reached = []*function{f}
		}
	}
	for i := 0; i < len(reached); i++ {
		for node := range ast.Preorder(reached[i].Node) {
			if call, ok := node.(*ast.CallExpr); ok {
				use, callees := s.examine(call, reached[i].imports)
				if use != "" {
					uses = append(uses, use)
				}
				// Of several methods with one name, there is no telling which is meant.
				if len(callees) == 1 && !slices.Contains(reached, callees[0]) {
					reached = append(reached, callees[0])
				}
			}
		}
	}
	s.answers.Store(place, uses)
	return uses
}

// examine says what is wrong with a call, or else returns the functions that it may lead to.
func (s *source) examine(call *ast.CallExpr, imports map[string]string) (string, []*function) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return "", s.declared(fmt.Sprint(call.Fun), false)
	}
	name, from := selector.Sel.Name, imports[fmt.Sprint(selector.X)]
	at := s.positions.Position(call.Pos())
	use := fmt.Sprintf("calls %s.%s at %s:%d", path.Base(from), name, filepath.Base(at.Filename), at.Line)
	switch {
	case from == "":
		return "", s.declared(name, true)
	case from == "time" && slices.Contains([]string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc"}, name):
		return use + ", and the rules must not read the clock: count in ticks, from their argument's Tick", nil
	case from == "crypto/rand", from == "math/rand" && !strings.HasPrefix(name, "New"):
		return use + ", which no other machine can repeat: take chance from their argument's Rand", nil
	}
	return "", nil
}

func (s *source) declared(name string, isMethod bool) []*function {
	return slices.DeleteFunc(slices.Clone(s.named[name]), func(f *function) bool {
		return (f.Node.(*ast.FuncDecl).Recv != nil) != isMethod
	})
}
