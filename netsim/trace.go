package netsim

import (
	"slices"
	"strings"
	"time"
)

const (
	slotBytes     = 1500                  // what each line of a capacity trace lets through
	capacityDelay = 20 * time.Millisecond // each way, since a capacity trace records none
)

// A trace is a recording of a real link. It never changes, so paths share it; each plays it from the start at its own
// first packet, and loops. There are two formats.
//
// A round-trip trace is a CSV file with the columns send_ms and rtt_ms. A packet takes half the round trip of the last
// row at or before its sending.
//
// A capacity trace, as Mahimahi writes them, is named by its .down file and has an .up file beside it. Each line is a
// millisecond at which 1,500 bytes can pass, headers included. It adds 40 ms of round trip.
type trace struct {
	name       string
	times      []time.Duration // ascending, and never empty
	roundTrips []time.Duration // one for each time; nil in a capacity trace
	period     time.Duration   // positive
}

func (t *trace) limitsCapacity() bool { return t != nil && t.roundTrips == nil }

// delay returns the one-way delay of a packet that is sent this far into the replay.
func (t *trace) delay(elapsed time.Duration) time.Duration {
	switch {
	case t == nil:
		return 0
	case t.limitsCapacity():
		return capacityDelay
	}
	later, _ := slices.BinarySearch(t.times, max(elapsed, 0)%t.period+1)
	return t.roundTrips[later-1] / 2
}

// firstSlot returns the first slot that is not before elapsed. Slots are the lines, numbered on through the loops.
func (t *trace) firstSlot(elapsed time.Duration) int64 {
	// A loop's last slot is at the very end of its period, so that moment belongs to the loop that it ends.
	loop := max(elapsed-1, 0) / t.period
	i, _ := slices.BinarySearch(t.times, elapsed-loop*t.period)
	return int64(loop)*int64(len(t.times)) + int64(i)
}

func (t *trace) slotTime(slot int64) time.Duration {
	n := int64(len(t.times))
	return time.Duration(slot/n)*t.period + t.times[slot%n]
}

func (t *trace) quotedName() string {
	switch {
	case t == nil:
		return ""
	case strings.Contains(t.name, ","):
		return `"` + t.name + `"`
	}
	return t.name
}
