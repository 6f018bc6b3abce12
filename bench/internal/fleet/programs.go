//go:build linux

// Package fleet runs Riposte's own programs as an operator would, on loopback, and reads their metrics.
package fleet

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// The programs, by their paths in the main module.
const (
	Soldier = "games/soldier"
	Riposte = "cmd/riposte"
)

// A Fleet is a temporary folder of programs.
type Fleet struct{ dir string }

// Build compiles some programs. The fleet must be closed.
func Build(ctx context.Context, programs ...string) (*Fleet, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/riposte-net/riposte").Output()
	if err != nil {
		return nil, fmt.Errorf("find Riposte's source, which needs Go and the folder bench: %w", err)
	}
	dir, err := os.MkdirTemp("", "riposte-bench-")
	if err != nil {
		return nil, err
	}
	f := &Fleet{dir}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", dir+"/")
	for _, program := range programs {
		cmd.Args = append(cmd.Args, "./"+program)
	}
	cmd.Dir = strings.TrimSpace(string(root))
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Close()
		return nil, fmt.Errorf("build %s: %w\n%s", strings.Join(programs, " and "), err, out)
	}
	return f, nil
}

// Close removes the programs, and whatever they wrote.
func (f *Fleet) Close() { _ = os.RemoveAll(f.dir) }

// Start runs a program on some processors. It gets no PATH, so a server finds no Go and builds no browser client.
func (f *Fleet) Start(cpus unix.CPUSet, program string, args ...any) (*Process, error) {
	cmd := exec.Command(filepath.Join(f.dir, filepath.Base(program)))
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	cmd.Dir, cmd.Env = f.dir, []string{"HOME=" + f.dir}
	return start(cmd, cpus)
}

// A Server is a game's server or a lobby.
type Server struct {
	*Process
	// Address is its HOST:PORT, and admin the link to its admin address.
	Address, admin string
}

// Serve runs a command that serves on a free port, and waits until it does.
func (f *Fleet) Serve(ctx context.Context, cpus unix.CPUSet, program string, args ...any) (*Server, error) {
	p, err := f.Start(cpus, program, append(args, "--listen=127.0.0.1:0", "--log-level=warn")...)
	if err != nil {
		return nil, err
	}
	s := &Server{Process: p}
	s.Address, err = p.Await(ctx, `(?:running|Lobby) at http://([\d.:]+)`)
	if err == nil {
		s.admin, err = p.Await(ctx, `[Mm]etrics at (http://[\d.:]+/)`)
	}
	if err != nil {
		p.Kill()
		return nil, err
	}
	return s, nil
}

// Bots runs Soldier Fight's bots until they are stopped, and waits until all have joined.
func (f *Fleet) Bots(ctx context.Context, cpus unix.CPUSet, players int, args ...any) (*Process, error) {
	p, err := f.Start(cpus, Soldier, append([]any{"bots", "--duration=100h", "--players", players}, args...)...)
	if err != nil {
		return nil, err
	}
	if _, err := p.Await(ctx, `(\d+) joined `); err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}
