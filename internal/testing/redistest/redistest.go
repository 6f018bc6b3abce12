//go:build unix

// Package redistest runs a real Redis for a test, on loopback. RIPOSTE_REDIS_SERVER names another program than
// redis-server, such as valkey-server.
package redistest

import (
	"bufio"
	"cmp"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// A Server saves nothing, and ends with its test.
type Server struct {
	// Addr is its HOST:PORT.
	Addr string

	t    testing.TB
	args []string
	cmd  *exec.Cmd
}

// Start returns a running server. PORT among the arguments stands for its port.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Addr: free.Addr().String(), t: t}
	free.Close()
	_, port, _ := net.SplitHostPort(s.Addr)
	s.args = []string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir()}
	for _, arg := range args {
		if arg == "PORT" {
			arg = port
		}
		s.args = append(s.args, arg)
	}
	t.Cleanup(s.Kill)
	s.Revive()
	return s
}

// URL is that of a server with no password or TLS.
func (s *Server) URL() string { return "redis://" + s.Addr }

// Revive starts a server that was killed, empty and at the same address.
func (s *Server) Revive() {
	s.t.Helper()
	cmd := exec.Command(cmp.Or(os.Getenv("RIPOSTE_REDIS_SERVER"), "redis-server"), s.args...)
	out, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatalf("%v (.ci/install gets it)", err)
	}
	s.cmd = cmd
	var said []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		said = append(said, lines.Text())
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return
		}
	}
	s.t.Fatalf("Redis did not start:\n%s", strings.Join(said, "\n"))
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if s.cmd != nil {
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
		s.cmd = nil
	}
}

// Freeze leaves the server's sockets open and unanswered, until Thaw.
func (s *Server) Freeze() { s.signal(syscall.SIGSTOP) }

// Thaw lets a frozen server go on.
func (s *Server) Thaw() { s.signal(syscall.SIGCONT) }

func (s *Server) signal(signal os.Signal) {
	if err := s.cmd.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
}
