//go:build linux

package soak

import (
	"math"
	"testing"
)

func TestEachKindOfGrowthFails(t *testing.T) {
	level := Usage{Heap: 20, Goroutines: 30, Files: 12}
	first := Rest{Server: level, Lobby: level}
	if err := (Rest{Server: Usage{21, 31, 11, 99}, Lobby: level}).Grown(first, 2); err != nil {
		t.Error(err)
	}
	for _, w := range []Usage{{22.1, 30, 12, 0}, {20, 32, 12, 0}, {20, 30, 14, 0}, {math.NaN(), 30, 12, 0}} {
		server, lobby := Rest{Server: w, Lobby: level}, Rest{Server: level, Lobby: w}
		if server.Grown(first, 2) == nil || lobby.Grown(first, 2) == nil {
			t.Errorf("%v passed as no more than %v", w, level)
		}
	}
}
