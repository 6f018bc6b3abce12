package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/cmd/riposte/internal/proxy"
	"github.com/riposte-net/riposte/internal/hosting/cli"
)

type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestProxyReplaysATraceOnLoopbackAndSumsUp(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "Drive.csv")
	if err := os.WriteFile(trace, []byte("send_ms,rtt_ms\n0,10\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer server.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var stdout strings.Builder
	stderr, done := make(lines, 8), make(chan error, 1)
	go func() {
		to := server.LocalAddr().String()
		args := []string{"proxy", "--listen", "127.0.0.1:0", "--to", to, "--net", "trace=" + trace, "--json"}
		done <- run(ctx, args, console{&stdout, stderr})
		close(stderr)
	}()
	_, port, onLoopback := strings.Cut(<-stderr, "from 127.0.0.1:")
	if !onLoopback {
		stop()
		t.Fatalf("the proxy is not on loopback: %v", <-done)
	}
	client := must(net.Dial("udp", "127.0.0.1:"+strings.Fields(port)[0]))
	defer client.Close()
	must(client.Write([]byte("hello")))
	defer time.AfterFunc(30*time.Second, func() { server.Close() }).Stop()
	if _, _, err := server.ReadFrom(make([]byte, 16)); err != nil {
		t.Fatal(err)
	}

	stop()
	var got proxy.Summary
	if err := errors.Join(<-done, json.Unmarshal([]byte(stdout.String()), &got)); err != nil {
		t.Fatal(err)
	}
	if got != (proxy.Summary{Clients: 1, Up: proxy.Traffic{PacketsIn: 1, PacketsOut: 1, BytesIn: 5, BytesOut: 5}}) {
		t.Errorf("the summary is %s", &stdout)
	}
}

func TestHelpAndTheTableGoToStandardOutput(t *testing.T) {
	for args, want := range map[string]string{
		"":             "Commands:",
		"proxy --help": "riposte proxy --to :7777 --net",
		"proxy --listen 127.0.0.1:0 --to :7777 --duration 1ms": "packets in",
	} {
		var stdout strings.Builder
		err := run(t.Context(), strings.Fields(args), console{&stdout, io.Discard})
		if err != nil || !strings.Contains(stdout.String(), want) {
			t.Errorf("%q: got %v and %q, want %q", args, err, &stdout, want)
		}
	}
}

func TestMistakesNameTheFlag(t *testing.T) {
	for args, want := range map[string]string{
		"proxy":                                  "--to",
		"proxy --to 7777":                        "want HOST:PORT",
		"proxy --to :0":                          "want the server's port",
		"proxy --to :7778":                       "is the proxy itself",
		"proxy --to :7777 --listen 0.0.0.0:7777": "is the proxy itself",
		"proxy --to :7777 --net loss=5":          "--net: network conditions",
		"proxy --to :7777 --net trace=none.csv":  "--net: none.csv: ",
		"proxy --to :7777 --max-clients 0":       "--max-clients must be",
		"proxy --to :7777 --idle 0s":             "--idle must be",
		"proxy --to :7777 --duration=-1s":        "--duration must be",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		err := run(ctx, strings.Fields(args), console{io.Discard, io.Discard})
		if cli.ExitStatus(err) != 2 || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
