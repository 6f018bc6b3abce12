package app_test

import (
	"fmt"
	"regexp"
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
