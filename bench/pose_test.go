package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/realdata"
)

func TestRecordedPlayersAreDrawnTrulyAndNeverCorrected(t *testing.T) {
	realdata.Dir(t, "vr")
	r := measureJSON[poseReport](t, "pose")
	for name, f := range r.Recordings {
		if f.Tip <= 0 || f.Tip > 1 || f.Baseline < 10 || f.Delay < 100 || f.Delay > 200 || max(f.Up, f.Down) > 8000 ||
			f.Corrected > 0 || f.Kicks > 0 || f.Extrapolated >= f.Interpolated {
			t.Errorf("%s: %+v", name, f)
		}
	}
	if len(r.Recordings) == 0 || r.Rest <= 0 || r.Rest > 2000 {
		t.Errorf("%d recordings, and %.0f bytes a second at rest", len(r.Recordings), r.Rest)
	}
}

func TestBadRecordingIsRefusedWithItsCause(t *testing.T) {
	rest := strings.Repeat(",0,1,0,0,0,0,1", 3) + "\n"
	for cause, text := range map[string]string{
		"fewer than two frames":            "",
		"22 columns":                       "a,b\n",
		"line 2: column 1 is not a number": "t" + rest + "x" + rest,
		"line 3: its time":                 "t" + rest + "0" + rest + "NaN" + rest,
		"too short":                        "t" + rest + "0" + rest + "0.01" + rest,
	} {
		path := filepath.Join(t.TempDir(), "bad.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := run(t.Context(), []string{"pose", "--recording", path}, io.Discard)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, which does not say %q", err, cause)
		}
	}
}
