package netsim

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/internal/testing/realdata"
	"github.com/riposte-net/riposte/transport"
)

type files map[string]string

func (f files) open(name string) (io.ReadCloser, error) {
	text, ok := f[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

func (f files) mustLoad(t testing.TB, text string) Conditions {
	t.Helper()
	c, err := Load(text, f.open)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestRoundTripsHoldThroughGapsAndLoop(t *testing.T) {
	c := files{"a.csv": "send_ms,rtt_ms\n0,20\n100,40\n900,60\n950,80\n"}.mustLoad(t, "trace=a.csv")
	path := NewPath(c, 1)
	for _, at := range []time.Duration{0, 99, 100, 899, 900, 999, 1000, 1100} {
		offer(path.Up, at*ms, 100)
	}
	offer(path.Down, 500*ms, 100)
	expectArrivals(t, path.Up, 10, 109, 120, 919, 930, 1010, 1039, 1120)
	expectArrivals(t, path.Down, 520)

	latecomer := NewPath(c, 2)
	offer(latecomer.Up, 500*ms, 100)
	expectArrivals(t, latecomer.Up, 510)
}

func TestCapacityCountsBytesAndLoops(t *testing.T) {
	path := NewPath(files{"a.down": "0\n10\n10\n100\n", "a.up": "7\n"}.mustLoad(t, "trace=a.down"), 1)
	offer(path.Down, 0, 750, 750, 100) // two share a slot exactly
	offer(path.Down, 5*ms, 2900)       // the rest of one slot, and the next
	offer(path.Down, 100*ms, 3000)     // the last slot of one loop, and the first of the next
	offer(path.Down, 105*ms, 100)
	offer(path.Down, 111*ms, 100) // too late for what that one left
	offer(path.Up, 0, 1500, 1500)
	expectArrivals(t, path.Down, 20, 20, 30, 30, 120, 130, 220)
	expectArrivals(t, path.Up, 27, 34)
}

func TestTracesReadBackFromTheirText(t *testing.T) {
	f := files{"A, b.csv": "0,20", "a.down": "5", "a.up": "7"}
	for _, text := range []string{`loss=1%,trace="A, b.csv"`, "trace=a.down", "down.trace=a.down,up.rate=1mbit"} {
		c := f.mustLoad(t, text)
		if again := f.mustLoad(t, c.String()); c.Down.trace == nil || !reflect.DeepEqual(c, again) {
			t.Errorf("%s reads back as %v", text, again)
		}
	}
}

func TestTracesAsPeopleSaveThem(t *testing.T) {
	want := files{"a": "send_ms,rtt_ms\n0,48\n55,2.5\n"}.mustLoad(t, "trace=a")
	for _, text := range []string{
		"\ufeffsend_ms,rtt_ms\r\n0,48\r\n\r\n55,2.5",
		"0,48\r55,2.5\r,\r",
		"# drive 3\n0 48\n55   2.5\n",
		"Drive 3, north\n\n\"RTT (ms)\";Note;Send ms\n48;\"a;b\";0\n2,5;;55\n",
		"\tsend_ms\trtt_ms\n\t1700000000000\t48\n\t1700000000055\t2.5\n",
		"send_ms, rtt_ms,\n\"0\", 48.0,\n55, 2.5,\n",
		"\xff\xfe0\x00,\x004\x008\x00\n\x005\x005\x00,\x002\x00.\x005\x00",
	} {
		if got := (files{"a": text}).mustLoad(t, "trace=a"); !reflect.DeepEqual(got, want) {
			t.Errorf("%q is %+v", text, *got.Up.trace)
		}
	}
	c := files{"a.down": "\ufeff0\r\n\r\n 5 \r\n", "a.up": "0\n5"}.mustLoad(t, "trace=a.down")
	if !reflect.DeepEqual(c.Up.trace.times, c.Down.trace.times) {
		t.Errorf("got %v, want %v", c.Down.trace.times, c.Up.trace.times)
	}
}

func TestABadTraceNamesFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", "", "a.csv: no rows"},
		{"a.csv", "send_ms,rtt_ms\n", "a.csv: no rows"},
		{"a.csv", "send_ms,rtt_ms\n\n0,\n", `a.csv: line 3: rtt_ms is ""`},
		{"a.csv", "0,NaN", `line 1: rtt_ms is "NaN"`},
		{"a.csv", "0,5\n#N/A,5", `line 2: send_ms is "#N/A"`},
		{"a.csv", "0,-1", `line 1: rtt_ms is "-1"`},
		{"a.csv", "0,\"1,081\"", `line 1: rtt_ms is "1,081"`},
		{"a.csv", "0;1.081", `line 1: rtt_ms is "1.081"`},
		{"a.csv", "0,5\n1,081,5", "line 2: \"1,081,5\" is not a row of 2"},
		{"a.csv", "time_s,ping\n0,5", `line 1: send_ms is "time_s"`},
		{"a.csv", "0,5\n9,5\n8,5", "line 3: send_ms is less"},
		{"a.csv", "0,5\n1e12,5", "line 2: send_ms is over 7 days"},
		{"a.txt", "0\n5\n", "a name that ends in .down"},
		{"a.csv", "\x1f\x8b\x08\x00", "not a text file"},
		{"a.csv", strings.Repeat("\n", maxTraceBytes+1), "larger than 64 MiB"},
		{"a.down", "0\n0\n", "a.down: the trace has no length"},
		{"a.down", "5\n4\n", `a.down: line 2: "4" is before`},
		{"a.down", "5\nsix\n", `a.down: line 2: "six" is not a time`},
		{"a.down", "5\n", "a.up: file does not exist: put it beside"},
		{"a.up", "5\n", "use trace=a.down"},
	} {
		_, err := Load("trace="+c.name, files{c.name: c.text}.open)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// forRealTraces also gives each file's lines, for a test to read in its own way.
func forRealTraces(t *testing.T, pattern string, test func(t *testing.T, c Conditions, lines []string)) {
	dir := os.DirFS(realdata.Dir(t, "net"))
	names, _ := fs.Glob(dir, pattern)
	if len(names) == 0 {
		t.Fatalf("no trace matches %s", pattern)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			c, err := Load("trace="+name, dir.Open)
			if err != nil {
				t.Fatal(err)
			}
			text, err := fs.ReadFile(dir, name)
			if err != nil {
				t.Fatal(err)
			}
			test(t, c, strings.Fields(string(text)))
		})
	}
}

func TestRealRoundTripsAreReplayedRowForRow(t *testing.T) {
	forRealTraces(t, "*.csv", func(t *testing.T, c Conditions, lines []string) {
		path := NewPath(c, 1)
		for _, line := range lines[1:] {
			var sent, roundTrip float64
			if _, err := fmt.Sscanf(line, "%f,%f", &sent, &roundTrip); err != nil {
				t.Fatal(err)
			}
			for _, pipe := range []*Pipe{path.Up, path.Down} {
				offer(pipe, time.Duration(sent)*ms, 100)
				expectArrivals(t, pipe, sent+roundTrip/2)
			}
		}
	})
}

func TestABacklogUsesEverySlotOfARealTraceTwiceOver(t *testing.T) {
	forRealTraces(t, "*.down", func(t *testing.T, c Conditions, lines []string) {
		pipe := NewPath(c, 1).Down
		var at, loopStart float64
		for range 2 {
			for _, line := range lines {
				offer(pipe, time.Duration(at)*ms, 500, 1000)
				if _, err := fmt.Sscan(line, &at); err != nil {
					t.Fatal(err)
				}
				at += loopStart
				expectArrivals(t, pipe, at+20, at+20)
				if t.Failed() {
					return
				}
			}
			loopStart = at
		}
	})
}

func FuzzTrace(f *testing.F) {
	f.Add("send_ms,rtt_ms\n0,48\n55,25\n", false, uint32(70))
	f.Add("title\n\"rtt_ms\";send_ms\r\n4,5;1e3\r\n", false, uint32(0))
	f.Add("0\n0\n7\n", true, uint32(7))
	f.Fuzz(func(t *testing.T, text string, capacity bool, gap uint32) {
		name := map[bool]string{false: "a.csv", true: "a.down"}[capacity]
		c, err := Load("down.trace="+name, files{name: text}.open)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, name+": ") || strings.Contains(message, "\n") {
				t.Errorf("the error is %q", message)
			}
			return
		}
		pipe := NewPath(c, 1).Down
		offer(pipe, 0, 100, 60_000)
		offer(pipe, time.Duration(gap)*ms, 1500)
		count := private.Get(pipe).Queue
		pipe.Receive(start.Add(math.MaxInt64), func(p transport.Packet) {
			count++
			if len(p.Data) == 1500-headerBytes && p.At.Before(start.Add(time.Duration(gap)*ms)) {
				t.Errorf("a packet arrived at %v, before it was sent", p.At)
			}
		})
		if count != 3 {
			t.Errorf("%d of 3 packets are accounted for", count)
		}
	})
}
