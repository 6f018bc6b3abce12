package ripostetest

import (
	"fmt"
	"go/ast"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/riposte-net/riposte"
)

// findImpurities reports each use of the clock or of chance from outside, and each change to a package's variable, in a
// game's rules and in what they call within their package. It finds nothing where their source is not on the disk.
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
			var changed []ast.Expr
			switch n := node.(type) {
			case *ast.AssignStmt:
				changed = n.Lhs
			case *ast.IncDecStmt:
				changed = []ast.Expr{n.X}
			case *ast.CallExpr:
				use, callees := s.examine(reached[i], n)
				if use != "" {
					uses = append(uses, use)
				}
				// Of several methods with one name, there is no telling which is meant.
				if len(callees) == 1 && !slices.Contains(reached, callees[0]) {
					reached = append(reached, callees[0])
				}
			}
			for _, e := range changed {
				if name, _, ok := s.variableIn(reached[i], e); ok {
					uses = append(uses, fmt.Sprintf("changes the package's variable %s at %s, which every match shares and "+
						"no other machine has: keep it in the world", name, s.place(e)))
				}
			}
		}
	}
	s.answers.Store(place, uses)
	return uses
}

// examine says what is wrong with a call, or else returns the functions that it may lead to.
func (s *source) examine(f *function, call *ast.CallExpr) (string, []*function) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return "", s.declared(fmt.Sprint(call.Fun), false)
	}
	const noChance = ", which no other machine can repeat: take chance from their argument's Rand"
	name, from := selector.Sel.Name, f.imports[fmt.Sprint(selector.X)]
	if f.locals[fmt.Sprint(selector.X)] {
		from = ""
	}
	use := fmt.Sprintf("calls %v.%s at %s", selector.X, name, s.place(call))
	switch root, v, global := s.variableIn(f, selector.X); {
	case global && v.dice && len(s.declared(name, true)) == 0:
		return fmt.Sprintf("calls %s.%s at %s", root, name, s.place(call)) + noChance, nil
	case from == "":
		return "", s.declared(name, true)
	case from == "time" && slices.Contains([]string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc"}, name):
		return use + ", and the rules must not read the clock: count in ticks, from their argument's Tick", nil
	case from == "crypto/rand", from == "math/rand" && !strings.HasPrefix(name, "New"):
		return use + noChance, nil
	}
	return "", nil
}
