package main

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/setup"
)

const yard = "internal/mapfile/testdata/yard.tmj"

// figures runs a command and returns what it prints.
func figures(t *testing.T, args ...string) (printed map[string]any) {
	t.Helper()
	var out bytes.Buffer
	if err := app.Run(t.Context(), setup.Program(), append(args, "--json"), &out, io.Discard); err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	if err := json.Unmarshal(out.Bytes(), &printed); err != nil {
		t.Fatalf("%v printed %q: %v", args, &out, err)
	}
	return printed
}

func TestSixteenPlayersOnABadLinkConvergeAndRepeatForASeed(t *testing.T) {
	sim := func(seed string) map[string]any {
		const net = "rtt=150ms,jitter=20ms,loss=5%"
		return figures(t, "sim", "--players=16", "--duration=15s", "--net", net, "--seed", seed)
	}
	got := sim("1")
	number := func(key string) float64 { return got[key].(float64) }
	if got["converged"] != true || number("disconnects") != 0 || number("down_bytes_per_s") > 8000 ||
		number("kills") == 0 || number("hits") <= number("kills") {
		t.Errorf("seed 1: %v", got)
	}
	if again := sim("1"); !maps.Equal(got, again) {
		t.Errorf("seed 1 gave %v, and then %v", got, again)
	}
	if maps.Equal(got, sim("2")) {
		t.Error("seeds 1 and 2 gave the same figures")
	}
}

func TestMapCommandCountsWhatTheFileHolds(t *testing.T) {
	want := map[string]any{"polygons": 2.0, "triangles": 8.0, "spawns": 1.0, "waypoints": 0.0, "jet_fuel": 120.0}
	if got := figures(t, "map", yard); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadMapOrLimitIsOneClearError(t *testing.T) {
	cut := filepath.Join(t.TempDir(), "cut.PMS")
	if err := os.WriteFile(cut, []byte{11, 0, 0, 0}, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"cut.PMS: the file is cut off":         {"sim", "--map", cut},
		"give the path of a .tmj or .pms file": {"map", "absent.tmj"},
		"main.go: unknown kind of map":         {"map", "main.go"},
		"the score limit is 0":                 {"sim", "--map", yard, "--score-limit=0"},
		"the time limit is 0s":                 {"sim", "--map", yard, "--time-limit=0"},
	} {
		err := app.Run(t.Context(), setup.Program(), args, io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
