package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/engine/persist/replay"
	"github.com/riposte-net/riposte/internal/testing/testgame"
)

// Both were written in the first format, and every later version must read them. Never make them again.
const soldierSample, rinkSample = "testdata/soldier.replay", "../../ripostetest/testdata/rink.replay"

func inspect(t *testing.T, path, flags string) (stdout, stderr string, err error) {
	var out, notes strings.Builder
	err = run(t.Context(), append([]string{"inspect", path}, strings.Fields(flags)...), console{&out, &notes})
	return out.String(), notes.String(), err
}

func inspected(t *testing.T, path, flags string) string {
	out, _, err := inspect(t, path, flags)
	return must(out, err)
}

func TestInspectAccountsForEveryByteOfTheSample(t *testing.T) {
	var a sizes
	must(0, json.Unmarshal([]byte(inspected(t, soldierSample, "--json")), &a))
	if a.Ticks != 428 || a.Hash != "47a2fb5473dd5583" || !a.Complete || a.LevelBytes == 0 {
		t.Errorf("the sample has %d ticks and the hash %s", a.Ticks, a.Hash)
	}
	fields, soldiers := 0, a.Tables[slices.IndexFunc(a.Tables, func(t tableSizes) bool { return t.Name == "Soldiers" })]
	for _, f := range soldiers.Fields {
		fields += f.Bytes
	}
	// The schema is some 7 kB, so bits that no table was charged for would show.
	if all := soldiers.Bytes; fields > all || fields < all*8/10 || a.OtherBytes < 0 || a.OtherBytes > 7500 {
		t.Errorf("the fields have %d bytes of %d, and %d are no table's", fields, all, a.OtherBytes)
	}
	table := inspected(t, soldierSample, "")
	if !strings.Contains(table, "\nSoldiers ") || !strings.Contains(table, "Pos.X") {
		t.Errorf("the table is\n%s", table)
	}
}

func TestInspectExportsValuesInTheGamesUnits(t *testing.T) {
	lines := must(csv.NewReader(strings.NewReader(inspected(t, rinkSample, "--csv --from 35 --to 36"))).ReadAll())
	column := func(name string) (cells []string) {
		for _, line := range lines[1:] {
			if c := line[slices.Index(lines[0], name)]; c != "" {
				cells = append(cells, line[0]+" "+line[2]+" "+c)
			}
		}
		return slices.Compact(cells)
	}
	for name, want := range map[string]string{
		"Skaters.At.X": "35 add 70,36 change 72", "Skaters.At.Y": "35 add -0.25,36 change -0.25",
		"Skaters.Shout": "35 add '=1+1,36 change '=1+1", "roster.name": "35 add Ann,35 add '@Bo", "Horns.N": "35 emit 35",
		"Skaters.Grip": "35 add 0.028571429,36 change 0.027777778",
	} {
		if got := strings.Join(column(name), ","); got != want {
			t.Errorf("%s is %q, not %q", name, got, want)
		}
	}

	if line := inspected(t, rinkSample, "--jsonl --table Skaters --from 35 --to 35"); !strings.Contains(line, `"to":0,`) {
		t.Errorf("a line lacks a key that the CSV has: %s", line)
	}
	var puck, skater jsonLine
	for flags, first := range map[string]*jsonLine{"pucks --from 41": &puck, "Skaters --from 42": &skater} {
		must(0, json.NewDecoder(strings.NewReader(inspected(t, rinkSample, "--jsonl --table "+flags))).Decode(first))
	}
	if f := skater.Fields; f["Puck"] != puck.ID || f["Rival"] != 2.0 || f["Shout"] != "=1+1" || f["Spin.W"] != 1.0 {
		t.Errorf("the skater is %v, and their puck %v", skater, puck)
	}
}

func TestInspectReadsACutFileAndNamesMistakes(t *testing.T) {
	file, sample := filepath.Join(t.TempDir(), "cut.replay"), must(os.ReadFile(rinkSample))
	must(0, os.WriteFile(file, sample[:len(sample)-20], 0o600))
	out, notes, err := inspect(t, file, "--json")
	if err != nil || !strings.Contains(out, `"ticks":240,`) || !strings.Contains(notes, "cut off") {
		t.Errorf("%v\n%s%s", err, notes, out)
	}
	for _, c := range [][3]string{
		{"main.go", "", "main.go: not a replay"},
		{file, "--csv --table Nope", `no table "Nope": choose from Clock`},
		{file, "--csv --from 900", "ticks from 1 to 240"},
		{file, "--table Clock", "add --csv"},
		{file, "--csv --json", "can't be used together"},
	} {
		if _, _, err := inspect(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func FuzzInspect(f *testing.F) {
	sample := must(os.ReadFile(rinkSample))[:2400]
	for at := 0; at < len(sample); at += 23 {
		changed := bytes.Clone(sample)
		changed[at] ^= 1 << (at % 8)
		f.Add(changed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := replay.Open(testgame.MendReplay(bytes.Clone(data)))
		if err != nil {
			return
		}
		for _, err := range []error{
			new(inspectCommand).report(t.Context(), file, io.Discard),
			(&inspectCommand{CSV: true}).export(t.Context(), file, io.Discard),
			(&inspectCommand{JSONL: true}).export(t.Context(), file, io.Discard),
		} {
			if err != nil && !errors.Is(err, replay.ErrDamaged) {
				t.Error(err)
			}
		}
	})
}
