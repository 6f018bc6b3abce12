//go:build e2e

package enet

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

// A program is a child process, and the lines that it prints.
type program struct {
	*testing.T
	lines chan string
}

func start(t *testing.T, name string, args ...string) program {
	cmd := exec.CommandContext(t.Context(), name, args...)
	out := must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := program{t, make(chan string, 100)}
	go p.read(out)
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test has killed it.
	return p
}

func (p program) read(out io.Reader) {
	for lines := bufio.NewScanner(out); lines.Scan(); {
		p.lines <- lines.Text()
	}
}

// next services the ports until the program prints a line.
func (p program) next(ports ...*Port) string {
	p.Helper()
	if len(ports) > 0 {
		serve(p.T, func() bool { return len(p.lines) > 0 }, ports...)
	}
	return <-p.lines
}

func (p program) expect(port *Port, want string) {
	p.Helper()
	if got := p.next(port); got != want {
		p.Fatalf("libenet says %q, want %q", got, want)
	}
}

// A bench has the C program of testdata/echo.c, and the riposte command for its proxy.
type bench struct{ echo, riposte string }

func newBench(t *testing.T) bench {
	b := bench{filepath.Join(t.TempDir(), "echo"), filepath.Join(t.TempDir(), "riposte")}
	for _, args := range [][]string{
		{"gcc", "-Wall", "-Werror", "-o", b.echo, "testdata/echo.c", "-lenet"},
		{"go", "build", "-o", b.riposte, "../cmd/riposte"},
	} {
		if out, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
	}
	return b
}

// proxy returns a port on loopback that leads to another through a bad network.
func (b bench) proxy(t *testing.T, port string) string {
	line := start(t, b.riposte, "proxy", "--listen", "127.0.0.1:0", "--to", "127.0.0.1:"+port, "--duration", "2m",
		"--net", "rtt=40ms,jitter=10ms,loss=5%,dup=2%,reorder=2%").next()
	match := regexp.MustCompile(`from 127.0.0.1:(\d+)`).FindStringSubmatch(line)
	if match == nil {
		t.Fatal(line)
	}
	return match[1]
}

func listen(t *testing.T, config Config) (port *Port, number string, r *record) {
	r = new(record)
	port = must(Listen("127.0.0.1:0", config, r.handle))
	t.Cleanup(func() { port.Close() })
	return port, strconv.Itoa(int(port.LocalAddr().Port())), r
}

// exchange has every kind of message echoed, whole and in fragments.
func exchange(t *testing.T, port *Port, r *record) {
	const n = 120
	sizes := []int{4, 100, 1172, 1173, 1190, 4000}
	for i := range n {
		send(t, r.peer, 0, Reliable, message(i, sizes[i%len(sizes)]))
		send(t, r.peer, 0, Unreliable, message(i, 40))
		send(t, r.peer, 1, Unreliable, message(i, 2500))
		send(t, r.peer, 2, Unsequenced, message(i, 40))
		serve(t, func() bool { return len(r.numbers(t, 0, Reliable)) > i-4 }, port)
	}
	send(t, r.peer, 0, Reliable, message(n, 64<<10))
	serve(t, func() bool { return len(r.numbers(t, 0, Reliable)) > n }, port)
	if got := r.numbers(t, 0, Reliable); !slices.IsSorted(got) {
		t.Errorf("reliable: %v", got)
	}
	for channel, delivery := range []Delivery{Unreliable, Unreliable, Unsequenced} {
		got := r.numbers(t, uint8(channel), delivery)
		t.Logf("channel %d: %d of %d came back", channel, len(got), n)
		if len(got) < n/12 || delivery == Unreliable && !slices.IsSorted(got) {
			t.Errorf("channel %d: %v", channel, got)
		}
	}
	if ignored := port.Ignored(); ignored.Malformed > 0 {
		t.Errorf("ignored %+v", ignored)
	}
}

func TestLibenet(t *testing.T) {
	b := newBench(t)
	for name, test := range map[string]func(*testing.T){
		"as a client through loss":  b.client,
		"as a server through loss":  b.server,
		"is refused with a message": b.refusal,
		"finds the host full":       b.full,
		"wraps its numbers":         b.wrap,
		"with options that we lack": b.options,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

func (b bench) client(t *testing.T) {
	port, number, r := listen(t, Config{Unthrottled: true})
	c := start(t, b.echo, b.proxy(t, number), "255")
	c.expect(port, "connected: mtu 1200, 255 channels")
	serve(t, func() bool { return r.peer != nil }, port)
	exchange(t, port, r)
	send(t, r.peer, 254, Reliable, []byte("throttle"))
	c.expect(port, "deceleration 0")
	send(t, r.peer, 0, Reliable, []byte("leave"))
	serve(t, func() bool { return len(r.ends) > 0 }, port)
	if r.joins[0].Code != 42 || r.ends[0].Code != 7 || r.ends[0].Err != nil {
		t.Errorf("it came with %+v, and left with %+v", r.joins, r.ends)
	}
}

func (b bench) server(t *testing.T) {
	c, r := start(t, b.echo, "serve"), new(record)
	port, _, err := Dial("127.0.0.1:"+b.proxy(t, c.next()), Config{Channels: 3, Unthrottled: true}, r.handle)
	if err != nil {
		t.Fatal(err)
	}
	defer port.Close()
	c.expect(port, "connected: mtu 1200, 3 channels")
	exchange(t, port, r)
}

func (b bench) refusal(t *testing.T) {
	port, number, r := listen(t, Config{Channels: 2})
	c := start(t, b.echo, b.proxy(t, number), "8")
	serve(t, func() bool { return r.peer != nil }, port)
	send(t, r.peer, 0, Reliable, []byte("the match is full"))
	r.peer.Disconnect(3)
	c.expect(port, "connected: mtu 1200, 2 channels")
	c.expect(port, "disconnected: code 3 after 1 messages")
	serve(t, func() bool { return len(r.ends) > 0 }, port)
	if r.ends[0].Err != nil {
		t.Error(r.ends[0].Err)
	}
}

func (b bench) full(t *testing.T) {
	port, number, r := listen(t, Config{MaxPeers: 1})
	first := start(t, b.echo, number, "1")
	first.expect(port, "connected: mtu 1200, 1 channels")
	serve(t, func() bool { return r.peer != nil }, port)
	start(t, b.echo, number, "1").expect(port, fmt.Sprintf("disconnected: code %d after 0 messages", CodeFull))
	port.host.Close()
	first.expect(port, "disconnected: code 0 after 0 messages")
}

func (b bench) wrap(t *testing.T) {
	const n = 70_000
	port, number, r := listen(t, Config{PacketRate: 1e6, Unthrottled: true})
	start(t, b.echo, number, "3")
	serve(t, func() bool { return r.peer != nil }, port)
	var count [3]int
	port.host.handle = func(e Event) {
		if e.Kind != Received {
			return
		}
		if e.Channel == 0 && int(be.Uint32(e.Data)) != count[0] {
			t.Fatalf("got message %d, want %d", be.Uint32(e.Data), count[0])
		}
		count[e.Channel]++
	}
	for i := range n {
		serve(t, func() bool { return count[0] > i-200 }, port)
		for channel, delivery := range []Delivery{Reliable, Unreliable, Unsequenced} {
			send(t, r.peer, uint8(channel), delivery, message(i, 4))
		}
	}
	serve(t, func() bool { return count[0] == n && min(count[1], count[2]) > 1<<16 }, port)
}

func (b bench) options(t *testing.T) {
	port, number, r := listen(t, Config{})
	start(t, b.echo, number, "1", "compress")
	start(t, b.echo, number, "1", "checksum")
	serve(t, func() bool { return port.Ignored().Compressed > 0 && port.Ignored().Malformed > 0 }, port)
	if r.peer != nil {
		t.Error("one connected")
	}
}
