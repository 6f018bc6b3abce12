//go:build e2e

package nat_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// The test's own isolated namespace is the internet, and each home is two more:
//
//	machine 10.0.N.2 -- 10.0.N.1 router 203.0.113.N -- a cable with a delay -- the internet, 192.0.2.1
const cableDelay = 15 * time.Millisecond

// A router is how a home's NAT maps ports, as an nftables statement.
type router string

const (
	cone      router = "masquerade"        // keeps a socket's port, whomever it writes to
	symmetric router = "masquerade random" // picks a port for each destination
)

// A place is a network namespace, by the id of a process that holds it open.
type place int

const internet place = 0

var homes atomic.Int32

func (p place) command(t *testing.T, args ...string) *exec.Cmd {
	if p != internet {
		args = append([]string{"nsenter", "--net", "--target", strconv.Itoa(int(p))}, args...)
	}
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// start runs a command until the test ends.
func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
}

func (p place) shell(t *testing.T, format string, args ...any) {
	t.Helper()
	cmd := p.command(t, "sh", "-e")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(format, args...))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("lay the network (with iproute2 and nftables): %v: %s", err, out)
	}
}

func newPlace(t *testing.T) place {
	cmd := internet.command(t, "sleep", "600")
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWNET
	start(t, cmd)
	return place(cmd.Process.Pid)
}

// newHome returns a machine behind a router that lets in nothing but replies.
func newHome(t *testing.T, kind router) place {
	n, gateway, machine := homes.Add(1), newPlace(t), newPlace(t)
	layCable(t, fmt.Sprint("home", n), fmt.Sprint("wan", n))
	internet.shell(t, `echo 1 > /proc/sys/net/ipv4/ip_forward
		ip link set wan%[1]d netns %[2]d name wan
		ip link set home%[1]d up
		ip route add 203.0.113.%[1]d dev home%[1]d`, n, gateway)
	gateway.shell(t, `echo 1 > /proc/sys/net/ipv4/ip_forward
		ip link add lan type veth peer name eth netns %[2]d
		ip address add 10.0.%[1]d.1/24 dev lan
		ip address add 203.0.113.%[1]d dev wan
		ip link set lan up
		ip link set wan up
		ip route add default dev wan
		nft 'table ip router {
			chain out { type nat hook postrouting priority srcnat; oifname wan %[3]s; }
			chain own { type filter hook input priority filter; iifname wan drop; }
			chain through { type filter hook forward priority filter; iifname wan ct state new drop; }
		}'`, n, machine, kind)
	machine.shell(t, `ip address add 10.0.%[1]d.2/24 dev eth
		ip link set lo up
		ip link set eth up
		ip route add default via 10.0.%[1]d.1`, n)
	return machine
}

// layCable joins two new TUN devices, since not every kernel has netem.
func layCable(t *testing.T, a, b string) {
	left, right := openTUN(t, a), openTUN(t, b)
	go carry(left, right)
	go carry(right, left)
}

func openTUN(t *testing.T, name string) *os.File {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal("/dev/net/tun:", err)
	}
	request, _ := unix.NewIfreq(name)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		t.Fatal("make a TUN device:", err)
	}
	file := os.NewFile(uintptr(fd), name)
	t.Cleanup(func() { file.Close() })
	return file
}

func carry(from, to *os.File) {
	type flight struct {
		packet []byte
		due    time.Time
	}
	flights := make(chan flight, 1024)
	defer close(flights)
	go func() {
		for f := range flights {
			time.Sleep(time.Until(f.due))
			_, _ = to.Write(f.packet)
		}
	}()
	for {
		room := make([]byte, 1500)
		n, err := from.Read(room)
		if err != nil {
			return
		}
		flights <- flight{room[:n], time.Now().Add(cableDelay)}
	}
}
