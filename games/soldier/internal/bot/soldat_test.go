package bot

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

// noWayHome is a map whose middle passage is closed to carriers. The survey finds no other.
const noWayHome = "ctf_Crucifix.pms"

func TestBotsKillOnEverySoldatMapAndCaptureOnThoseWithFlags(t *testing.T) {
	for _, path := range maptest.Files(t, realdata.Dir(t, "soldat-maps")) {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, err := mapfile.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			var player Player
			b := newBrawl(t, f.Map, endless(rules.Deathmatch), 8, player.Play)
			b.run(30 * rules.TickRate)
			if b.kills < 5 || b.accidents > b.kills {
				t.Errorf("seed %d: %d kills and %d accidents in 30 s", seed, b.kills, b.accidents)
			}
			if !strings.HasPrefix(name, "ctf_") || name == noWayHome {
				return
			}
			b = newBrawl(t, f.Map, endless(rules.CaptureTheFlag), 1, player.Play)
			if !b.runUntil(3*time.Minute, func() bool { return b.deeds[rules.Captured] > 0 }) {
				t.Errorf("seed %d: no capture in 3 minutes: %v", seed, b.deeds)
			}
		})
	}
}
