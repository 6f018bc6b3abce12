package netsim

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

// offer sends packets that take up the given sizes on the wire.
func offer(p *Pipe, at time.Duration, sizes ...int) {
	for _, size := range sizes {
		p.Send(transport.Packet{Data: make([]byte, size-headerBytes), At: start.Add(at)})
	}
}

// expectArrivals empties a pipe, at the moments that Next gives.
func expectArrivals(t *testing.T, p *Pipe, millis ...float64) {
	t.Helper()
	var got []float64
	for at, ok := p.Next(); ok; at, ok = p.Next() {
		p.Receive(at, func(transport.Packet) { got = append(got, float64(at.Sub(start))/float64(ms)) })
	}
	if !slices.Equal(got, millis) {
		t.Errorf("arrivals at %v ms, want %v", got, millis)
	}
}

func TestRateCountsHeadersAndSavesNoCredit(t *testing.T) {
	path := NewPath(mustParse(t, "rtt=100ms,down.rate=1mbit"), 1)
	offer(path.Down, 0, 1250, 1250, 125)
	offer(path.Down, time.Second, 1250)
	offer(path.Up, 0, 1250, 1250)
	expectArrivals(t, path.Down, 60, 70, 71, 1060)
	expectArrivals(t, path.Up, 50, 50)
}

func TestAFullQueueDropsTheTail(t *testing.T) {
	pipe := NewPath(mustParse(t, "rate=1mbit,queue=25ms"), 1).Up
	offer(pipe, 0, 1250, 1250, 1250, 1250, 1250)
	offer(pipe, 5*ms, 1250)
	expectArrivals(t, pipe, 10, 20, 30, 40)
	if got := private.Get(pipe); got != (drops{Queue: 2}) {
		t.Errorf("dropped %+v", got)
	}
}

func TestAQueueDrainsAtTheNewRate(t *testing.T) {
	for conditions, want := range map[string][]float64{
		"rate=1mbit":   {60, 70, 80, 40},
		"rate=10mbit":  {17.5, 60, 65.5, 66.5},
		"rate=100kbit": {60, 115, 215, 265},
		"":             {15, 60, 65, 65},
	} {
		t.Run(conditions, func(t *testing.T) {
			path := NewPath(mustParse(t, "rtt=100ms,rate=1mbit"), 1)
			offer(path.Up, 0, 1250, 1250, 1250)
			path.Up.Receive(start.Add(15*ms), nil) // one is on its way, one half sent, and one waits
			path.Set(mustParse(t, conditions))
			offer(path.Up, 15*ms, 1250)
			expectArrivals(t, path.Up, slices.Sorted(slices.Values(want))...)
		})
	}
}

func TestMTUCountsHeaders(t *testing.T) {
	pipe := NewPath(mustParse(t, "mtu=1280"), 1).Up
	offer(pipe, 0, 1281)
	offer(pipe, ms, 1280)
	expectArrivals(t, pipe, 1)
}

func TestOutagesComeOnTime(t *testing.T) {
	for conditions, want := range map[string][]float64{
		"outage=2ms@1ms":      {0, 3, 4, 5, 6, 7},
		"outage=1ms/4ms":      {0, 1, 2, 4, 5, 6},
		"outage=2ms@0s/3ms":   {2, 5},
		"down.outage=1h@0s":   {0, 1, 2, 3, 4, 5, 6, 7},
		"up.outage=1h@4ms/2h": {0, 1, 2, 3},
	} {
		t.Run(conditions, func(t *testing.T) {
			pipe := NewPath(mustParse(t, conditions), 1).Up
			for at := range time.Duration(8) {
				offer(pipe, at*ms, 100)
			}
			expectArrivals(t, pipe, want...)
		})
	}
}

func TestAnOutageCountsFromTheSetThatBroughtIt(t *testing.T) {
	path := NewPath(Conditions{}, 1)
	offer(path.Up, 0, 100)
	for at := 10 * ms; at < 14*ms; at += ms {
		offer(path.Up, at, 100)
		path.Set(mustParse(t, "outage=3ms@0s"))
	}
	expectArrivals(t, path.Up, 0, 10, 13)
}

func TestBurstsKeepTheShareAndHaveTheirLength(t *testing.T) {
	trips := carry(t, "loss=10%,burst=4", 1)
	expectShare(t, "lost", sent-len(trips), 0.1)
	runs := 0
	for i := 1; i < len(trips); i++ {
		if trips[i].number > trips[i-1].number+1 {
			runs++
		}
	}
	if mean := float64(sent-len(trips)) / float64(runs); mean < 3.6 || mean > 4.4 {
		t.Errorf("a burst is %.2f packets on average", mean)
	}
	expectShare(t, "lost when most are", sent-len(carry(t, "loss=90%,burst=2", 1)), 0.9)
}

func TestPathsOfANetworkShareOneLimit(t *testing.T) {
	network := newNetwork(Conditions{}, 1)
	first, second := network.newPath().Up, network.newPath().Down
	offer(first, 0, slices.Repeat([]int{maxPacket + headerBytes}, 1024)...)
	offer(second, 0, 100)
	first.Receive(start, func(transport.Packet) {})
	offer(second, ms, 100)
	expectArrivals(t, second, 1)
}

func TestQueuesTracesAndChangesAllocateNothing(t *testing.T) {
	traces := files{"a.down": "1\n5\n", "a.up": "2\n", "a.csv": "0,20\n10,90\n"}
	slow := traces.mustLoad(t, "trace=a.csv,rate=2mbit,loss=5%,burst=3,outage=50ms/1s,mtu=9000")
	cellular := traces.mustLoad(t, "trace=a.down,queue=100ms")
	path, now, data, arrived := NewPath(slow, 1), start, make([]byte, 4000), 0
	play := func() {
		for _, c := range []Conditions{slow, cellular} {
			path.Set(c)
			for i := range 2000 {
				now = now.Add(ms)
				path.Down.Send(transport.Packet{Data: data[:100+i%2*3000], At: now})
				path.Down.Receive(now, func(transport.Packet) { arrived++ })
			}
		}
	}
	for range 10 {
		play()
	}
	if n := testing.AllocsPerRun(20, play); n != 0 || arrived == 0 {
		t.Errorf("%v allocations, and %d arrivals", n, arrived)
	}
}
