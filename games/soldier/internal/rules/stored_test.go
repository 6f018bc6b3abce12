package rules

import (
	"os"
	"testing"

	"github.com/riposte-net/riposte"
)

func TestAReplayOfTheFirstReleaseOpens(t *testing.T) {
	data, err := os.ReadFile("../../../../cmd/riposte/testdata/soldier.replay")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := riposte.NewReplay(Game(), data); err != nil {
		t.Fatal(err)
	}
}
