//go:build e2e

package browsertest

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

const (
	// isolation is the environment variable that tells a test it is the isolated copy.
	isolation = "RIPOSTE_ISOLATED"
	// lanHost is reserved for documentation. Unlike loopback it is no secure context, and browsers offer it to WebRTC.
	lanHost = "192.0.2.1"
)

// Isolated runs a top-level test's body in a copy of the process that has a network namespace of its own. The only
// addresses there are loopback and host, which looks to a browser like a machine on its LAN.
func Isolated(t *testing.T, body func(host string)) {
	t.Helper()
	if os.Getenv(isolation) != "" {
		layNetwork(t)
		body(lanHost)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$",
		"-test.artifacts", "-test.outputdir="+t.ArtifactDir())
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolation+"=1"), t.Output(), t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Run(); err != nil {
		t.Fatalf("in a network namespace: %v", err)
	}
}

// layNetwork makes a cable with both ends inside the namespace, so that its default route leads nowhere. It has no
// IPv6 address: that would appear a second or two later, and Chromium drops its requests when the network changes.
func layNetwork(t *testing.T) {
	t.Helper()
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(`link add lan type veth peer name wall
		address add ` + lanHost + `/24 dev lan
		link set lo up
		link set lan addrgenmode none
		link set wall addrgenmode none
		link set lan up
		link set wall up
		route add default dev lan
	`)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ip (from iproute2): %v: %s", err, out)
	}
}
