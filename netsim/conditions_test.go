package netsim

import (
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

func mustParse(t testing.TB, text string) Conditions {
	t.Helper()
	c, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestParseReadsListsAndPresets(t *testing.T) {
	even := func(d Direction) Conditions { return Conditions{d, d} }
	for text, want := range map[string]Conditions{
		"":       {},
		"loss=0": {},
		"rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%": even(Direction{
			Delay: 75 * ms, Jitter: 20 * ms, Loss: 0.05, Duplicate: 0.01, Reorder: 0.02,
		}),
		"Bad , LOSS = 50 %,":                even(Direction{Delay: 75 * ms, Jitter: 20 * ms, Loss: 0.5}),
		"down.rate=1.5Mbit/s,down.queue=1s": {Down: Direction{Rate: 1_500_000, Queue: time.Second}},
		"burst=2.5,mtu=1280,outage=2ms/5ms": even(Direction{
			Burst: 2.5, MTU: 1280, outage: outage{3 * ms, 2 * ms, 5 * ms},
		}),
		"rate=1kbit,outage=1s@0s,rate=0,outage=0": {},
		"up.loss=7%,down.rtt=1s":                  {Direction{Loss: 0.07}, Direction{Delay: 500 * ms}},
	} {
		if got := mustParse(t, text); got != want {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
		if again := mustParse(t, want.String()); again != want {
			t.Errorf("%v reads back as %v", want, again)
		}
	}
	for _, p := range presets {
		if c := mustParse(t, p.name); p.settings != "" && c.String() != p.settings {
			t.Errorf("%s is %v, want %s", p.name, c, p.settings)
		}
	}
}

func TestParseNamesTheMistakeAndTheWayOut(t *testing.T) {
	for text, want := range map[string]string{
		"rtt=150":         `"rtt=150": want a time from 0 to 2m0s with its unit, such as rtt=50ms`,
		"jitter=-1ms":     "want a time",
		"rtt=1h":          "want a time",
		"rtt=1s,loss=0.5": `"loss=0.5": want a percentage`,
		"loss=101%":       "want a percentage",
		"loss=NaN%":       "want a percentage",
		"ping=5ms":        "use one of rtt, jitter, loss",
		"rate=2mbps":      "such as rate=500kbit",
		"rate=2000":       "want bits a second",
		"burst=5%":        "lost in a row",
		"mtu=20":          "from 68 to 65535",
		"outage=2s":       "want a length and when",
		"outage=2s/2s":    "never be up",
		"trace=":          "needs a file",
		"trace=a.csv":     "use netsim.Load",
		"dialup":          "use one of perfect, lan",
		"loss=1%,wifi":    "a preset goes first",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("mobile,up.rtt=3ns,down.dup=0.001%")
	f.Add("3g,rate=1.5mbit,queue=1s,burst=2.5,mtu=1280,up.outage=2s@1s/30s")
	f.Fuzz(func(t *testing.T, text string) {
		var c Conditions
		if c.UnmarshalText([]byte(text)) != nil {
			return
		}
		again := mustParse(t, c.String())
		// Shares are printed to 12 digits, so they compare as text.
		if again.String() != c.String() || again.Up.Rate != c.Up.Rate || again.Down.outage != c.Down.outage {
			t.Errorf("%v reads back as %v", c, again)
		}
		path := NewPath(c, 1)
		offer(path.Up, 0, 100, 60_000, 100)
		path.Set(Conditions{Up: c.Down})
		if at, ok := path.Up.Next(); ok && at.Before(start) {
			t.Errorf("a packet arrives at %v, before it was sent", at)
		}
	})
}
