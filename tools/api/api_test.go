package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

const released = `
const Limit = 8
type Options struct{ Seats int; Name string }
type Link interface{ Send(data []byte) }
type Match[W any] struct{ world W }
func (m Match[W]) Kick(id int, then func(reason string)) {}
func Open[W any](config Options) *Match[W] { return nil }
func hidden() {}
`

func linesOf(t *testing.T, source string) []string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package p"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return describe(pkg)
}

func TestOnlyWhatCouldBreakACallerIsABreak(t *testing.T) {
	const same, added, broken = "", "These are new", "These are gone"
	for _, c := range []struct{ from, to, want string }{
		{"id int, then func(reason string)", "who int, after func(why string)", same},
		{"Send(data", "Send(packet", same},
		{"hidden()", "secret(int)", same},
		{"world W", "world W; players []int", same},
		{"Name string", "Name, Region string", added},
		{"func hidden", "func Shown", added},
		{"Limit = 8", "Limit = 4", broken},
		{"Seats int", "Seats uint8", broken},
		{"Name string", "Name string; Maps []string", broken},
		{"Name string", "Name string `json:\"title\"`", broken},
		{"[]byte) }", "[]byte); Close() }", broken},
		{"(m Match[W])", "(m *Match[W])", broken},
		{"Open[W any]", "Open[W comparable]", broken},
		{"config Options", "config ...Options", broken},
		{"func Open", "func open", broken},
	} {
		got := ""
		if err := compare(linesOf(t, released), linesOf(t, strings.Replace(released, c.from, c.to, 1))); err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) || c.want == same && got != "" {
			t.Errorf("%s to %s: got %q, want %q", c.from, c.to, got, c.want)
		}
	}
}
