package app_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestSimReportsTrafficOnlyWhenAskedAndAlikeToPeopleAndPrograms(t *testing.T) {
	const line = "sim --players 3 --duration 3s"
	if traffic, present := figures(t, line)["traffic"]; present {
		t.Errorf("unasked, it reported %v", traffic)
	}
	traffic, _ := figures(t, line+" --traffic")["traffic"].([]any)
	if len(traffic) < 3 {
		t.Fatalf("the traffic is %v", traffic)
	}
	want := `converged +true\n(?s:.*)\n\ntable +field +bytes/s +share\n`
	for _, item := range traffic {
		flow := item.(map[string]any)
		want += fmt.Sprintf(`%s.* %s.* %.1f +[\d.]+%%\n`, flow["table"], flow["field"], flow["bytes_per_s"])
	}
	want += `\(packets and the rest\) +- +[\d.]+ +[\d.]+%\n$`
	if out, err := run(t, line+" --traffic"); err != nil || !regexp.MustCompile(want).MatchString(out) {
		t.Errorf("got %v\n%s\nwant %s", err, out, want)
	}
}

func TestSimReportChangesNoFigureAndLeavesOneFile(t *testing.T) {
	const line = "sim --players 3 --duration 3s --net bad"
	folder := t.TempDir()
	path := filepath.Join(folder, "run.html")
	for _, more := range []string{"", " --traffic"} {
		plain, reported := figures(t, line+more), figures(t, line+more+" --report "+path)
		if !reflect.DeepEqual(plain, reported) {
			t.Errorf("the figures are %v, and with a report %v", plain, reported)
		}
	}
	page, err := os.ReadFile(path)
	if files, _ := os.ReadDir(folder); err != nil || len(files) != 1 || !bytes.Contains(page, []byte(`"Player 3"`)) {
		t.Fatalf("%v: the folder has %v", err, files)
	}

	if _, err := run(t, line+" --start=-1 --report "+path); err == nil {
		t.Fatal("a run with a bad start succeeded")
	}
	kept, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(folder); len(files) != 1 || !bytes.Equal(kept, page) {
		t.Errorf("a run that failed spoiled the earlier report, or left %v", files)
	}
	for bad, want := range map[string]string{folder: "is not a file", folder + "/no/x.html": "cannot write"} {
		if _, err := run(t, "sim --duration 1000h --report "+bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", bad, err, want)
		}
	}
}

func TestSimPrintsItsFiguresAndFailsWhenItDoesNotConverge(t *testing.T) {
	out, err := run(t, "sim --players 2 --duration 3s --json --net rtt=50ms,outage=5m/301s")
	if !strings.Contains(out, `"converged":false`) {
		t.Fatalf("it printed %s: %v", out, err)
	}
	wantError(t, err, "did not converge: ")
}
