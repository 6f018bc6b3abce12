//go:build e2e

package https_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/net/https"
)

// A machine is a network namespace, by the id of a process that holds it open.
type machine int

// here is the test's own, which browsertest.Isolated has cut off from every other.
const here machine = 0

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ok(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// buildPrograms returns the paths of a game and of the command riposte.
func buildPrograms(t *testing.T) (duel, riposte string) {
	dir := t.TempDir()
	here.run(t, "", "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", dir, "../../../examples/duel", "../../../cmd/riposte")
	return filepath.Join(dir, "duel"), filepath.Join(dir, "riposte")
}

func writeFile(t *testing.T, format string, args ...any) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o600))
	return path
}

func (m machine) command(t *testing.T, args ...string) *exec.Cmd {
	if m != here {
		args = append([]string{"nsenter", "--net", "--target", strconv.Itoa(int(m))}, args...)
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (m machine) run(t *testing.T, input string, args ...string) {
	t.Helper()
	cmd := m.command(t, args...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", args[0], err, out)
	}
}

func newMachine(t *testing.T) machine {
	cmd := here.command(t, "sleep", "600")
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWNET
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return machine(cmd.Process.Pid)
}

// A process runs until stop is called or the test ends. What it prints goes to the test's log.
type process struct {
	t     *testing.T
	input io.Writer
	stop  func()

	mu     sync.Mutex
	output bytes.Buffer
}

func (m machine) start(t *testing.T, args ...string) *process {
	t.Helper()
	cmd, p := m.command(t, args...), &process{t: t}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
	var err error
	p.input, err = cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	p.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(p.stop)
	return p
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output.Write(text)
	return p.t.Output().Write(text)
}

func (p *process) await(pattern string) {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	until(p.t, pattern, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return wanted.Match(p.output.Bytes())
	})
}

func (p *process) order(line string) {
	_, err := fmt.Fprintln(p.input, line)
	check(p.t, err)
}

// selfSigned returns a file with a certificate for 127.0.0.1 and its key.
func selfSigned(t *testing.T) string {
	flags := https.Flags{Cert: filepath.Join(t.TempDir(), "https.pem")}
	_, err := flags.Open(443, slog.Default())
	check(t, err)
	return flags.Cert
}
