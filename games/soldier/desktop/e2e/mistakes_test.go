//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// remarks are what Ebitengine's X library prints, before main, about a server that has no password.
var remarks = regexp.MustCompile(`(?m)^XGB: .*\n`)

// fails runs the program, which must end by itself with one line that holds a text.
func (d *desk) fails(want string, args ...string) {
	d.t.Helper()
	cmd := d.command(append(args, "--mute")...)
	p := d.launch(cmd)
	defer time.AfterFunc(waitLimit, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	text := remarks.ReplaceAllString(p.output.String(), "")
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(text, want) || strings.Count(text, "\n") != 1 {
		d.t.Errorf("%v: %v, after %q; want one line with %q", args, cmd.ProcessState, text, want)
	}
}

func TestMistakesAreToldInOneLine(t *testing.T) {
	d := newDesk(t)
	d.fails("missing port", "join", "127.0.0.1")

	d.must(os.WriteFile(filepath.Join(d.home, "profile", "player.key"), []byte("torn"), 0o600))
	d.fails("player.key holds no key", "join", "127.0.0.1")

	t.Setenv("DISPLAY", ":59000")
	d.fails("no X server is at DISPLAY=:59000")
	t.Setenv("DISPLAY", "")
	d.fails("DISPLAY is not set")
}
