package runner_test

import (
	"bufio"
	"io"
	"log"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAMistakeReachesTheStandardLoggerAndNoTickWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, pipe := io.Pipe()
		defer log.SetOutput(log.Writer())
		log.SetOutput(pipe)
		s, err := playSeason(t, 0, func(s *season) {
			s.OnTick(s.at(5, func() { s.World().Rounds.Report(round{-1}) }))
			s.inStep = s.at(100, s.stop)
		})
		if err != nil || s.Tick() < 100 {
			t.Errorf("the match ended at tick %d with %v", s.Tick(), err)
		}
		if line, _ := bufio.NewReader(unread).ReadString('\n'); !strings.Contains(line, "out of the range") {
			t.Errorf("the log has %q", line)
		}
	})
}
