package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	becomeChild()
	os.Exit(m.Run())
}

// measureJSON runs a command line with --json, and decodes what it prints.
func measureJSON[R any](t *testing.T, line string) (result R) {
	t.Helper()
	var out bytes.Buffer
	if err := run(t.Context(), strings.Fields(line+" --json"), &out); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &result); err != nil {
		t.Fatalf("%v: %s", err, &out)
	}
	return result
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"nothing":            "nothing",
		"bulk --duration 0s": "--duration is 0s: give from 1s",
	} {
		err := run(t.Context(), strings.Fields(line), io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestWithoutJSONATableIsPrinted(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), []string{"bulk", "--duration", "1s"}, &out); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "In virtual time") {
		t.Errorf("printed %q", &out)
	}
}

func TestQuantileIsTheNearestRank(t *testing.T) {
	for q, want := range map[float64]int{0: 1, 0.5: 3, 0.8: 4, 0.99: 5, 1: 5} {
		if got := quantile([]int{5, 1, 4, 2, 3}, q); got != want {
			t.Errorf("quantile %v is %d, want %d", q, got, want)
		}
	}
}

func TestBulkDeliversTheDownloadAndTheFlow(t *testing.T) {
	r := measureJSON[bulkReport](t, "bulk --duration 3s")
	if r.Filled <= 0 || r.Filled > 1 || r.Delivered <= 0 || r.IdleP95 < 50 {
		t.Errorf("impossible on this link: %+v", r)
	}
}
