package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strconv"
)

func init() {
	register[timingsBench]("timings", "How long host migration, NAT traversal and speech take, in real time.")
}

// timedTests are the end-to-end tests that log a line of "timing: ", by their package and a pattern of their names.
var timedTests = map[string][2]string{
	"migration": {"./games/soldier", "Killed|HostThatQuits|FrozenHost"},
	"nat":       {"./internal/net/nat", "NATs"},
	"voice":     {"./web/page", "SpeechComes"},
}

var timingLine = regexp.MustCompile(`_test\.go:\d+: timing: (.*)`)

type timingsBench struct {
	Of     string `arg:"" enum:"migration,nat,voice" help:"migration, nat or voice."`
	Rounds int    `default:"3" range:"1,1000" help:"Runs of each test."`
}

type timingsReport []string

func (b *timingsBench) measure(ctx context.Context) (report, error) {
	tests := timedTests[b.Of]
	out, err := exec.CommandContext(ctx, "go", "-C", "..", "test", "-tags=e2e", "-v", "-timeout=0",
		"-count="+strconv.Itoa(b.Rounds), "-run="+tests[1], tests[0]).CombinedOutput()
	var r timingsReport
	for _, line := range timingLine.FindAllSubmatch(out, -1) {
		r = append(r, string(line[1]))
	}
	if err != nil || r == nil {
		return nil, fmt.Errorf("the tests failed or were skipped:\n%s", out)
	}
	return r, nil
}

func (r timingsReport) table(w io.Writer) {
	for _, line := range r {
		fmt.Fprintln(w, line)
	}
}
