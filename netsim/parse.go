package netsim

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

var presets = []struct{ name, settings string }{
	{"perfect", ""},
	{"lan", "rtt=2ms"},
	{"broadband", "rtt=30ms,jitter=2ms,loss=0.1%"},
	{"wifi", "rtt=50ms,jitter=15ms,loss=1%"},
	{"mobile", "rtt=100ms,jitter=30ms,loss=2%,reorder=1%"},
	{"bad", "rtt=150ms,jitter=20ms,loss=5%"},
	{"awful", "rtt=300ms,jitter=60ms,loss=15%,dup=2%,reorder=5%"},
	{"dsl", "rtt=40ms,jitter=2ms,up.rate=1mbit,down.rate=8mbit,queue=1s,mtu=1492"},
	{"3g", "rtt=200ms,jitter=30ms,loss=2%,burst=3,up.rate=384kbit,down.rate=1.5mbit,queue=1s"},
	{"satellite", "rtt=600ms,jitter=10ms,loss=0.5%,up.rate=2mbit,down.rate=15mbit"},
	{"train", "rtt=120ms,jitter=40ms,loss=4%,burst=6,outage=3s/30s"},
}

// Parse reads a list such as "rtt=150ms,jitter=20ms,loss=5%". The empty list is a perfect link. The settings are:
//
//	rtt=150ms jitter=20ms        loss=5% burst=4        dup=1% reorder=2%
//	rate=2mbit queue=1s          mtu=1280               outage=2s@10s (once) or outage=2s/30s (repeating)
//
// The round trip is split evenly, and the other settings apply to each direction. A key that starts with "up." or
// "down." sets that direction alone; "up.rtt=100ms" gives it a delay of 50 ms. The list may start with a preset, which
// the rest then adjusts: perfect, lan, broadband, wifi, mobile, bad, awful, dsl, 3g, satellite or train.
func Parse(text string) (Conditions, error) {
	return Load(text, func(string) (io.ReadCloser, error) {
		return nil, errors.New("netsim.Parse opens no files: use netsim.Load")
	})
}

// Load is [Parse] with one more setting, trace=FILE, which replays a recording of a real link. A name with a comma goes in double
// quotes. Open is os.Open, or the Open method of an fs.FS.
func Load[F io.ReadCloser](text string, open func(name string) (F, error)) (Conditions, error) {
	var c Conditions
	for i, item := range splitList(text) {
		item = strings.TrimSpace(item)
		key, value, isSetting := strings.Cut(item, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		var err error
		switch name, directions := c.addressed(key); {
		case item == "":
		case isSetting && name == "trace":
			opener := func(name string) (io.ReadCloser, error) { return open(name) }
			if err := loadTraces(directions, strings.Trim(value, `"`), opener); err != nil {
				return Conditions{}, err
			}
		case isSetting:
			err = set(directions, name, strings.ToLower(value))
		case i == 0:
			c, err = preset(key)
		default:
			err = errors.New("want key=value, such as loss=5%; a preset goes first in the list")
		}
		if err != nil {
			return Conditions{}, fmt.Errorf("network conditions %.40q: %w", item, err)
		}
	}
	for _, d := range []Direction{c.Up, c.Down} {
		if d.Rate != 0 && d.trace.limitsCapacity() {
			return Conditions{}, fmt.Errorf("%s: a capacity trace sets the rate: leave out rate, or add rate=0",
				d.trace.name)
		}
	}
	return c, nil
}

// splitList splits at the commas that are outside double quotes.
func splitList(text string) []string {
	quoted := false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	})
}

func preset(name string) (Conditions, error) {
	var names []string
	for _, p := range presets {
		if p.name == name {
			return Parse(p.settings)
		}
		names = append(names, p.name)
	}
	return Conditions{}, fmt.Errorf("no such preset: use one of %s, a list such as rtt=150ms,loss=5%%, or trace=FILE",
		strings.Join(names, ", "))
}

// addressed returns a key without its prefix, and the directions that it applies to, Up first.
func (c *Conditions) addressed(key string) (string, []*Direction) {
	if name, ok := strings.CutPrefix(key, "up."); ok {
		return name, []*Direction{&c.Up}
	}
	if name, ok := strings.CutPrefix(key, "down."); ok {
		return name, []*Direction{&c.Down}
	}
	return key, []*Direction{&c.Up, &c.Down}
}

func set(directions []*Direction, key, value string) error {
	var keys []string
	for _, s := range settings {
		if s.key != key {
			keys = append(keys, s.key)
			continue
		}
		for _, d := range directions {
			if err := s.parse(d, value); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("no such setting: use one of %s, trace", strings.Join(keys, ", "))
}

// String returns the form that [Load] reads.
func (c Conditions) String() string {
	var items []string
	add := func(key, value string) {
		if value != "" {
			items = append(items, key+"="+value)
		}
	}
	for _, s := range settings {
		if up, down := s.format(c.Up), s.format(c.Down); up == down {
			add(s.key, up)
		} else {
			add("up."+s.key, up)
			add("down."+s.key, down)
		}
	}
	if up, down := c.Up.trace, c.Down.trace; up == down && !up.limitsCapacity() {
		add("trace", up.quotedName())
	} else {
		add("up.trace", up.quotedName())
		add("down.trace", down.quotedName())
	}
	if len(items) == 0 {
		return "perfect"
	}
	return strings.Join(items, ",")
}

// MarshalText returns the form that [Load] reads.
func (c Conditions) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText calls [Parse], so that Conditions can be a flag or a field of a settings file.
func (c *Conditions) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}
