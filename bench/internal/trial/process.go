//go:build linux

// Package trial runs one peer's two ends on one workload, each in a process of its own, over loopback.
//
// The processes are this program again, or for ENet a C program, so that it pays nothing for cgo. Both take
//
//	ROLE PORT CLIENTS RATE WARM-UP TICKS
//
// print lines of JSON, and go on serving the other end until they are killed.
package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// overrunLimit is how much longer than planned a trial may take.
const overrunLimit = time.Minute

// A Peer is a library that can be put on trial.
type Peer struct {
	Name    string
	program string // empty for this one
}

// Floor is bare sockets, and Riposte is packages transport and socket.
var (
	Floor   = Peer{Name: "floor"}
	Riposte = Peer{Name: "riposte"}
)

// KCP is kcp-go, KCPFEC the same with 3 parity packets for 10 of data, and QUIC is quic-go.
var (
	KCP    = Peer{Name: "kcp"}
	KCPFEC = Peer{Name: "kcp_fec"}
	QUIC   = Peer{Name: "quic"}
)

// childArgs are a process's arguments.
type childArgs struct {
	role                               string
	port, clients, rate, warmUp, ticks int
}

func (o *childArgs) numbers() []*int {
	return []*int{&o.port, &o.clients, &o.rate, &o.warmUp, &o.ticks}
}

func (o *childArgs) period() time.Duration { return time.Second / time.Duration(o.rate) }

type process struct {
	name   string
	cmd    *exec.Cmd
	output *json.Decoder
	ctx    context.Context
}

// start runs one end of a trial on the given processors.
func (p Peer) start(ctx context.Context, o childArgs, cpus unix.CPUSet) (*process, error) {
	program, args := p.program, []string{o.role}
	if program == "" {
		program = "/proc/self/exe"
	}
	for _, n := range o.numbers() {
		args = append(args, strconv.Itoa(*n))
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), peerVariable+"="+p.Name), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{p.Name + " " + o.role, cmd, json.NewDecoder(output), ctx}, StartOn(cmd, cpus)
}

// StartOn has the process inherit its affinity, so that all its threads have it and Go sizes its scheduler to it.
func StartOn(cmd *exec.Cmd, cpus unix.CPUSet) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		return os.NewSyscallError("sched_getaffinity", err)
	}
	if err := unix.SchedSetaffinity(0, &cpus); err != nil {
		return os.NewSyscallError("sched_setaffinity", err)
	}
	return errors.Join(cmd.Start(), unix.SchedSetaffinity(0, &before))
}

// read waits for the process's next line.
func (p *process) read(line any) error {
	err := p.output.Decode(line)
	switch {
	case err == nil:
		return nil
	case p.ctx.Err() != nil:
		return fmt.Errorf("%s: %w", p.name, context.Cause(p.ctx))
	}
	return fmt.Errorf("%s ended without a result: %w", p.name, err)
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// limit ends a trial that hangs.
func limit(ctx context.Context, planned time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, planned+overrunLimit, fmt.Errorf("no result after %v", planned+overrunLimit))
}

// Processors returns those that this process may use, the last of them, and the others if there are any.
func Processors() (all, last, others unix.CPUSet, err error) {
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		return all, last, others, os.NewSyscallError("sched_getaffinity", err)
	}
	cpu := -1
	for seen := 0; seen < all.Count(); {
		cpu++
		if all.IsSet(cpu) {
			seen++
		}
	}
	last.Set(cpu)
	others = all
	if all.Count() > 1 {
		others.Clear(cpu)
	}
	return all, last, others, nil
}
