//go:build linux

package fleet

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/riposte-net/riposte/bench/internal/trial"
)

const (
	// waitLimit is the longest wait for something that should happen.
	waitLimit = 90 * time.Second
	// keptOutput is how much of the end of a process's output is kept, and shownOutput how much goes into an error.
	keptOutput, shownOutput = 64 << 10, 2 << 10
)

// A Process is a running program, which dies with this one.
type Process struct {
	cmd    *exec.Cmd
	output tail
	exited chan struct{}
}

type tail struct {
	mu   sync.Mutex
	text string
}

func (t *tail) Write(more []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = t.text[max(len(t.text)-keptOutput, 0):] + string(more)
	return len(more), nil
}

func (t *tail) last(n int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text[max(len(t.text)-n, 0):]
}

func start(cmd *exec.Cmd, cpus unix.CPUSet) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &p.output, &p.output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := trial.StartOn(cmd, cpus); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Stop reads the status
		close(p.exited)
	}()
	return p, nil
}

// Await returns the first group of a pattern, once the process has printed it.
func (p *Process) Await(ctx context.Context, pattern string) (group string, err error) {
	wanted := regexp.MustCompile(pattern)
	err = Until(ctx, func() (bool, error) {
		if found := wanted.FindStringSubmatch(p.output.last(keptOutput)); found != nil {
			group = found[1]
			return true, nil
		}
		return false, p.Alive()
	})
	if err != nil {
		err = fmt.Errorf("waiting for %s to print %q: %w", p, pattern, err)
	}
	return group, err
}

// Alive returns an error with the process's last output if it has exited.
func (p *Process) Alive() error {
	select {
	case <-p.exited:
		return fmt.Errorf("%s ended with %v:\n%s", p, p.cmd.ProcessState, p.output.last(shownOutput))
	default:
		return nil
	}
}

// Stop signals the process, and returns an error unless it was still running and then exits with status 0.
func (p *Process) Stop(signal os.Signal) error {
	if err := p.Alive(); err != nil {
		return err
	}
	_ = p.cmd.Process.Signal(signal)
	defer time.AfterFunc(waitLimit, p.Kill).Stop()
	<-p.exited
	if p.cmd.ProcessState.Success() {
		return nil
	}
	return p.Alive()
}

// Kill ends the process with no warning, if it is running.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// CPU returns the user and system time that the process has had, or zero once it has ended.
func (p *Process) CPU() time.Duration {
	var used unix.Timespec
	const scheduled = 2 // with the id, this names the clock that clock_getcpuclockid would
	_ = unix.ClockGettime(int32(^p.cmd.Process.Pid<<3|scheduled), &used)
	return time.Duration(used.Nano())
}

func (p *Process) String() string { return filepath.Base(p.cmd.Path) + " " + p.cmd.Args[1] }

// Until asks again and again, until the answer is true or an error, or for 90 seconds.
func Until(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(ctx, waitLimit, fmt.Errorf("gave up after %v", waitLimit))
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Sleep returns early, with the cause, if ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
