//go:build e2e

package bundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newGame makes the workshop a module of its own, which uses this checkout as a user's game would.
func newGame(t *testing.T) *workshop {
	w := newWorkshop(t)
	checkout, _ := filepath.Abs("../../..")
	w.write("../go.mod", "module game\ngo 1.26.0\n")
	w.write("../go.work", "go 1.26.0\nuse .\nuse "+checkout+"\n")
	w.write("main.ts", `import { open } from "./riposte.js"; await open();`)
	w.config.Client, w.config.Dir = "game/client", filepath.Dir(w.folder)
	return w
}

func (w *workshop) writeClient(input, main string) {
	w.write("../client/main.go", `package main
		import ("github.com/riposte-net/riposte"; "github.com/riposte-net/riposte/web/bridge")
		type World struct{}
		type Input struct{ `+input+` }
		var game, run = new(riposte.Game[World, Input]), func() { `+main+` }
		func main() { run() }`)
}

func TestTypesFollowTheSource(t *testing.T) {
	w := newGame(t)
	for field, want := range map[string]string{"Jump bool": "jump: boolean;", "Aim [2]float32": "aim: number[];"} {
		w.writeClient(field, "bridge.Run(game)")
		if _, err := Page(t.Context(), w.config); err != nil {
			t.Fatal(err)
		}
		types, _ := os.ReadFile(filepath.Join(w.folder, typesName))
		if !strings.Contains(string(types), "export interface Input {\n\t"+want+"\n}") {
			t.Fatalf("with %s, the types are\n%.500s", field, types)
		}
	}
}

func TestAClientThatCannotBeDeclaredIsRefused(t *testing.T) {
	w := newGame(t)
	for _, c := range []struct{ input, main, page, want string }{
		{"Keys map[string]bool", "bridge.Run(game)", "game/page", "Input.Keys is a map[string]bool"},
		{"Next *Input", "bridge.Run(game)", "game/page", "Input.Next is a type that holds itself"},
		{"", "bridge.Run(game); bridge.Run(game)", "game/page", "exactly one call"},
		{"", "bridge.RunWith[World, Input, int, int](nil, nil, struct{ F func(...int) }{})", "game/page", "F must take"},
		{"", "bridge.Run(game)", "game/pgae", "there is none in"},
	} {
		w.writeClient(c.input, c.main)
		w.config.Page = c.page
		if _, err := WriteTypes(t.Context(), w.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
