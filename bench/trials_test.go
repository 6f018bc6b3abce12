//go:build linux

package main

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/bench/internal/trial"
)

// wantFigures checks that exactly these peers have a figure, and that each is at least the least possible.
func wantFigures(t *testing.T, what string, figures map[string]float64, least float64, peers []string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(figures)); !slices.Equal(got, peers) {
		t.Errorf("%s has %v, want %v", what, got, peers)
	}
	for peer, figure := range figures {
		if figure < least {
			t.Errorf("%s of %s is %v, which is below %v", what, peer, figure, least)
		}
	}
}

func checkTransport(t *testing.T, peers ...string) {
	r := measureJSON[struct {
		CPU       map[string]float64 `json:"cpu_us"`
		Delivered map[string]float64 `json:"delivered_share"`
		Overhead  map[string]float64 `json:"overhead_bytes"`
	}](t, "transport --clients 4 --rounds 1 --duration 500ms")
	wantFigures(t, "cpu_us", r.CPU, 0.001, peers)
	wantFigures(t, "delivered_share", r.Delivered, 0.001, peers)
	wantFigures(t, "overhead_bytes", r.Overhead, 16, []string{"down", "up"}) // the cipher's tag
}

func checkLatency(t *testing.T, peers ...string) {
	r := measureJSON[struct {
		P99   map[string]float64 `json:"p99_ms"`
		Bytes map[string]float64 `json:"bytes"`
	}](t, "latency --links 1 --duration 500ms --seed 1")
	wantFigures(t, "p99_ms", r.P99, 50, peers) // the proxy's delay
	wantFigures(t, "bytes", r.Bytes, 1, peers)
}

func TestWithoutACompilerTheOtherPeersRun(t *testing.T) {
	t.Setenv("CC", "no-such-compiler")
	checkTransport(t, "floor", "kcp", "quic", "riposte")
	checkLatency(t, "kcp", "kcp_fec", "quic", "riposte")
}

func TestAMissingPackageIsNamed(t *testing.T) {
	// To ENet's probe, false is a compiler that finds no header.
	for compiler, want := range map[string]string{"no-such-compiler": "gcc", "false": "libenet-dev"} {
		t.Setenv("CC", compiler)
		_, err := trial.ENet(t.Context(), t.TempDir())
		if !errors.Is(err, trial.ErrNoENet) || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("CC=%s: got %v, want the package %s", compiler, err, want)
		}
	}
}

func TestGrowthRunsBothSizes(t *testing.T) {
	r := measureJSON[growthReport](t, "growth --clients 2 --rounds 1 --duration 200ms")
	if r.Clients != [2]int{2, 20} || r.CPU.Many <= 0 || r.Memory.Many <= 0 || r.Delivered <= 0 {
		t.Errorf("got %+v", r)
	}
}

func TestTheFloorRunsAlone(t *testing.T) {
	if floor, err := socketFloor(t.Context(), 1, 500*time.Millisecond); err != nil || floor <= 0 {
		t.Errorf("got %v µs, %v", floor, err)
	}
}
