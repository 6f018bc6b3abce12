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
		"cut.PMS: the file is cut off":          {"sim", "--map", cut},
		"give the path of a .tmj or .pms file":  {"map", "absent.tmj"},
		"main.go: unknown kind of map":          {"map", "main.go"},
		"the score limit is -1":                 {"sim", "--map", yard, "--score-limit=-1"},
		"or one of highfall, frostgate, cinder": {"serve", "--map", "highfall,lowfall"},
		"65 maps, and the limit is 64":          {"sim", "--map", strings.Repeat("cinder,", 65)},
		"choose deathmatch, team or ctf":        {"sim", "--mode=golf"},
		"use easy, normal or hard":              {"sim", "--skill=godlike"},
		"the time limit is 0s":                  {"sim", "--map", yard, "--time-limit=0"},
	} {
		err := app.Run(t.Context(), setup.Program(), args, io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
