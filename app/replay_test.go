package app

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/testgame"
)

func TestReplaySaysWhatIsWrongWithAFile(t *testing.T) {
	program := Program[testgame.World, testgame.Input]{Game: testgame.New(), Client: "example.com/never/built"}
	dir := t.TempDir()
	whole, cut, text := filepath.Join(dir, "whole"), filepath.Join(dir, "cut"), filepath.Join(dir, "text")
	record := []string{"sim", "--players=1", "--duration=10s", "--record", whole}
	if err := Run(t.Context(), program, record, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(whole)
	for path, content := range map[string][]byte{cut: data[:len(data)-40], text: []byte("no replay at all")} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{
		dir: "is not a file", text: text + ": ", whole + "x": whole + "x: ",
		whole: "--listen must be HOST:PORT", cut: "is cut off",
	} {
		var notes strings.Builder
		err := Run(t.Context(), program, []string{"replay", path, "--listen=nowhere"}, io.Discard, &notes)
		if err == nil || !strings.Contains(notes.String()+err.Error(), want) || path != cut && notes.Len() > 0 {
			t.Errorf("%s gave %v and %q, not %q", path, err, notes.String(), want)
		}
	}
}
