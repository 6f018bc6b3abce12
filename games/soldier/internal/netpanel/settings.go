package netpanel

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
)

// Settings are what the player has chosen. The zero value leaves the link and the netcode alone.
type Settings struct {
	Impairment Impairment
	Drawing    riposte.Drawing
}

// Impairment is what is added to the real link.
type Impairment struct {
	Lag  int // milliseconds of round trip
	Loss int // percent, each way
}

const (
	mostLag, lagStep   = 500, 10
	mostLoss, lossStep = 30, 1
)

var (
	presets     = []Impairment{{}, {60, 2}, {150, 5}, {350, 15}}
	presetNames = []string{"As it is", "Wi-Fi", "Overseas", "Awful"}
)

// Conditions returns the impairment for the simulator, with jitter of a tenth of the lag.
func (h Impairment) Conditions() netsim.Conditions {
	lag := time.Duration(h.Lag) * time.Millisecond
	way := netsim.Direction{Delay: lag / 2, Jitter: lag / 10, Loss: float64(h.Loss) / 100}
	return netsim.Conditions{Up: way, Down: way}
}
