package sound

import (
	"math"
	"testing"
)

func TestEveryCueIsAudibleAndFreeOfClicks(t *testing.T) {
	for c := range cueCount {
		samples := c.synthesise()
		var power, offset float64
		for _, x := range samples {
			power, offset = power+float64(x*x), offset+float64(x)
			if !(x >= -1 && x <= 1) {
				t.Fatalf("cue %d has the sample %v", c, x)
			}
		}
		count := float64(len(samples))
		if level := math.Sqrt(power / count); level < 0.05 || math.Abs(offset/count) > 0.03 || recipes[c].level == 0 {
			t.Errorf("cue %d has the level %.3f and the offset %.3f", c, level, offset/count)
		}
		first, last := float64(samples[0]), float64(samples[len(samples)-1])
		if recipes[c].loops && math.Abs(first-last) > 0.3 || !recipes[c].loops && math.Abs(first)+math.Abs(last) > 0.15 {
			t.Errorf("cue %d clicks: it starts at %.2f and ends at %.2f", c, first, last)
		}
	}
}
