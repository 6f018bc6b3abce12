//go:build (linux || darwin || windows) && (amd64 || arm64) && !nosteam

package steam_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/steam"
)

func refused(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %q, want %q with the words %q", err, kind, words)
	}
}

func TestAMissingOrBrokenLibrarySaysWhereToGetOne(t *testing.T) {
	broken := filepath.Join(t.TempDir(), "broken")
	if err := os.WriteFile(broken, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", broken, broken + ".missing"} {
		_, err := steam.Open(steam.Config{App: 480, Library: path})
		refused(t, err, steam.ErrNoLibrary, "redistributable_bin")
	}
}
