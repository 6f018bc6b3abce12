package app_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// awaitAnswer waits until a URL's answer has every one of some lines.
func awaitAnswer(t *testing.T, url string, lines ...string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); len(lines) > 0; time.Sleep(10 * time.Millisecond) {
		reply, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(reply.Body)
		_ = reply.Body.Close()
		for len(lines) > 0 && strings.Contains("\n"+string(body), "\n"+lines[0]+"\n") {
			lines = lines[1:]
		}
		if len(lines) > 0 && time.Now().After(deadline) {
			t.Fatalf("%s never said %s:\n%s", url, lines[0], body)
		}
	}
}

func TestMetricsAndReadinessFollowAServerThroughItsDrain(t *testing.T) {
	s := serve(t, "--matches=3", "--max-players=2", "--log=json")
	site := s.await(`metrics at (\S+)`)
	awaitAnswer(t, site+"readyz", "ok")
	done := make(chan error)
	go func() {
		_, err := run(t, "bots --players 3 --sighted 1 --duration 1h --join "+s.addr)
		done <- err
	}()
	awaitAnswer(t, site+"metrics", "riposte_matches 2", "riposte_max_matches 3", `riposte_players{role="player"} 3`,
		`riposte_player_events_total{event="joined"} 3`, "riposte_draining 0")
	_, _ = io.WriteString(s.keyboard, "drain\n")
	awaitAnswer(t, site+"readyz", "the server is shutting down")
	awaitAnswer(t, site+"healthz", "ok")
	awaitAnswer(t, site+"metrics", "riposte_draining 1")
	s.stop()
	if err := <-done; err != nil {
		t.Error(err)
	}

	for _, msg := range []string{"joined", "Preparing the browser client"} {
		if line := s.await(`(?m)^.*` + msg + `.*$`); !json.Valid([]byte(line)) {
			t.Errorf("logged %s", line)
		}
	}
}

func TestLogLevelLeavesOutLesserRecords(t *testing.T) {
	s := serve(t, "--log-level=warn", "--admin=off")
	figures(t, "bots --players 1 --duration 10ms --join "+s.addr)
	s.await("level=WARN")
	s.stop()
	if log := s.log.String(); strings.Contains(log, "level=INFO") || strings.Contains(log, "metrics at") {
		t.Errorf("printed:\n%s", log)
	}
}
