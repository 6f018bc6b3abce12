//go:build e2e && linux

package docs

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

// A user has a shell in a folder outside the checkout.
type user struct {
	t   *testing.T
	dir string
	env []string

	lobby func() // stops the one that they have running
}

func newUser(t *testing.T) *user { return &user{t: t, dir: t.TempDir(), env: os.Environ()} }

// in returns the same shell for a subtest.
func (u *user) in(t *testing.T) *user { return &user{t: t, dir: u.dir, env: u.env} }

// withoutTools returns a user whose PATH is empty, and who has no caches.
func withoutTools(t *testing.T) *user {
	return &user{t: t, dir: t.TempDir(), env: []string{"PATH=" + t.TempDir(), "HOME=" + t.TempDir()}}
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = u.dir, u.env, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func (u *user) run(program string, args ...string) string {
	u.t.Helper()
	cmd := u.command(program, args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// host starts a game on a free port of loopback.
func (u *user) host(program string, args ...string) *browsertest.Server {
	u.t.Helper()
	return browsertest.StartCommand(u.t, u.command(program, append(args, "--listen", "127.0.0.1:0")...))
}

// beginGame runs riposte new, and goes into the game's folder.
func (u *user) beginGame(riposte string) {
	u.t.Helper()
	u.run(riposte, "new", "coins")
	u.dir = filepath.Join(u.dir, "coins")
}

// otherRunner returns where a new game's page has drawn the other player, from -1 at the left to 1, by their colour.
func otherRunner(p *browsertest.Page) (x float64) {
	p.Until("another player on the canvas", func() bool {
		found := browsertest.Eval[*float64](p, `(() => {
			const canvas = document.querySelector("canvas");
			const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			let sum = 0, count = 0;
			for (let i = 0; i < data.length; i += 4) {
				if (data[i] === 250 && data[i + 1] === 128 && data[i + 2] === 114) { sum += i / 4 % width; count++; }
			}
			return count ? 2 * sum / count / width - 1 : null;
		})()`)
		if found != nil {
			x = *found
		}
		return found != nil
	})
	return x
}

// seeRun has one player run toward the middle until the other's canvas shows it.
func seeRun(runner, watcher *browsertest.Page) {
	from, key := otherRunner(watcher), "KeyD"
	if from > 0 {
		key = "KeyA"
	}
	runner.KeyDown(key)
	watcher.Until("the other player to move", func() bool { return math.Abs(otherRunner(watcher)-from) > 0.1 })
	runner.KeyUp(key)
}
