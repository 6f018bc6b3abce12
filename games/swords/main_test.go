package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/app"
)

func TestSimPlaysRoundsAndRepeats(t *testing.T) {
	sim := func() []byte {
		var out bytes.Buffer
		args := []string{"sim", "--players=3", "--duration=40s", "--skill=Hard", "--round-time=20s", "--json",
			"--net=rtt=100ms,jitter=10ms,loss=2%"}
		if err := app.Run(t.Context(), program(), args, &out, io.Discard); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	var got struct {
		Converged                                 bool
		Hits, Parries, Rounds, Fouls, Disconnects int
	}
	printed := sim()
	if err := json.Unmarshal(printed, &got); err != nil || !got.Converged || min(got.Hits, got.Parries) < 5 ||
		got.Rounds == 0 || got.Fouls+got.Disconnects > 0 {
		t.Errorf("%s (%v)", printed, err)
	}
	if again := sim(); !bytes.Equal(again, printed) {
		t.Errorf("the same seed gave\n%s%s", printed, again)
	}
}

func TestBadFlagIsOneClearError(t *testing.T) {
	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for flag, want := range map[string]string{
		"--wins=100":                           "cannot take 100 wins",
		"--round-time=0":                       "cannot last 0s",
		"--skill=godlike":                      "use easy, normal or hard",
		"--max-players=9":                      "from 1 to 8",
		"--enet=7778":                          "--enet: ",
		"--enet=" + taken.LocalAddr().String(): "--enet: ",
	} {
		err := app.Run(t.Context(), program(), []string{"serve", "--listen=127.0.0.1:0", flag}, io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flag, err, want)
		}
	}
}
