package main

import (
	"testing"

	"github.com/riposte-net/riposte/internal/testing/realdata"
)

// Bytes do not depend on the machine, so these hold the figures that docs/reference/performance.md gives.

func TestQuakeMatchesDecodeExactlyInFarFewerBytes(t *testing.T) {
	r := measureJSON[codecReport](t, "codec --data "+realdata.Dir(t, "quake3"))
	for name, m := range r.Matches {
		if !m.Exact || m.Bytes > 0.7*m.Quake3 || m.OtherBases != 0 {
			t.Errorf("%s: %+v", name, m)
		}
	}
	if len(r.Matches) == 0 || r.MeanRatio > 0.4 {
		t.Errorf("%d matches have a mean ratio of %.3f", len(r.Matches), r.MeanRatio)
	}
}

func TestSinesStayWithinTheirBytes(t *testing.T) {
	if r := measureJSON[sinesReport](t, "sines"); r.Y <= 0 || r.Y > 7 || r.XYZ > 36 {
		t.Errorf("%+v", r)
	}
}

func TestCrowdsConvergeWithFullViews(t *testing.T) {
	r := measureJSON[crowdReport](t, "crowd --few 10 --idle 1000 --warm-up 1s --rounds 1 --ticks 2")
	if large := r.Matches[1]; large.InView < 90 || large.InView > 115 || large.Bytes < 100 || large.HeapMB <= 0 {
		t.Errorf("%+v", large)
	}
}

func TestNarrowLinksKeepWhatIsNearFresherThanWhatIsFar(t *testing.T) {
	for _, link := range measureJSON[narrowReport](t, "narrow --duration 8s").Links {
		if link.P99 <= 0 || link.P99 > 350 || link.Farthest < 2*link.Max {
			t.Errorf("%+v", link)
		}
	}
}
