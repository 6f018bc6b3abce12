// Package netsim simulates a bad network: latency, jitter, loss, duplication and reordering, all drawn from a seed.
//
//	c, err := netsim.Parse("rtt=150ms,jitter=20ms,loss=5%")
//	link = netsim.Client(link, c, seed, time.Now)
//
// [Client] and [Server] wrap a live link. In virtual time, use a [Path] directly: it has no clock of its own, and gives
// the same arrivals for the same seed and the same packets.
package netsim

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxDelay is the longest delay, and the most jitter, in one direction.
const MaxDelay = time.Minute

// Conditions describes one player's link. The zero value is a perfect link.
type Conditions struct {
	// Up is from the client to the server, and Down is the way back.
	Up, Down Direction
}

// Direction describes one way of a link. A value out of range acts as the nearest one in range.
type Direction struct {
	// Delay is the mean time that a packet takes: half the round trip of an even link.
	Delay time.Duration
	// Jitter moves each packet's delay by up to this much either way, uniformly, but never below zero. Packets that
	// are sent close together can therefore pass each other.
	Jitter time.Duration
	// Loss is the share of packets, from 0 to 1, that never arrive.
	Loss float64
	// Duplicate is the share of arriving packets that arrive twice, each copy with a delay of its own.
	Duplicate float64
	// Reorder is the share of packets that are held for a further 20 to 60 ms, while later ones pass them.
	Reorder float64
}

var presets = []struct{ name, settings string }{
	{"perfect", ""},
	{"lan", "rtt=2ms"},
	{"broadband", "rtt=30ms,jitter=2ms,loss=0.1%"},
	{"wifi", "rtt=50ms,jitter=15ms,loss=1%"},
	{"mobile", "rtt=100ms,jitter=30ms,loss=2%,reorder=1%"},
	{"bad", "rtt=150ms,jitter=20ms,loss=5%"},
	{"awful", "rtt=300ms,jitter=60ms,loss=15%,dup=2%,reorder=5%"},
}

// A setting is one key of the text form. Its format is empty when the value is zero.
type setting struct {
	key    string
	parse  func(d *Direction, text string) error
	format func(d Direction) string
}

var settings = []setting{
	duration("rtt", 2, func(d *Direction) *time.Duration { return &d.Delay }),
	duration("jitter", 1, func(d *Direction) *time.Duration { return &d.Jitter }),
	share("loss", func(d *Direction) *float64 { return &d.Loss }),
	share("dup", func(d *Direction) *float64 { return &d.Duplicate }),
	share("reorder", func(d *Direction) *float64 { return &d.Reorder }),
}

// duration makes a setting whose text is a multiple of the field.
func duration(key string, multiple time.Duration, field func(*Direction) *time.Duration) setting {
	parse := func(d *Direction, text string) error {
		v, err := time.ParseDuration(text)
		if err != nil || v < 0 || v > multiple*MaxDelay {
			return fmt.Errorf("want a time from 0 to %v with its unit, such as %s=50ms", multiple*MaxDelay, key)
		}
		*field(d) = v / multiple
		return nil
	}
	format := func(d Direction) string {
		if *field(&d) == 0 {
			return ""
		}
		return (*field(&d) * multiple).String()
	}
	return setting{key, parse, format}
}

func share(key string, field func(*Direction) *float64) setting {
	parse := func(d *Direction, text string) error {
		number, isPercent := strings.CutSuffix(text, "%")
		v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		// A bare 1 could mean one packet in a hundred or all of them, so only 0 may go without the sign.
		if valid := err == nil && v >= 0 && v <= 100 && (isPercent || v == 0); !valid {
			return fmt.Errorf("want a percentage from 0%% to 100%%, such as %s=5%%", key)
		}
		*field(d) = v / 100
		return nil
	}
	format := func(d Direction) string {
		if *field(&d) == 0 {
			return ""
		}
		return strconv.FormatFloat(*field(&d)*100, 'g', 12, 64) + "%"
	}
	return setting{key, parse, format}
}

// Parse reads a list such as "rtt=150ms,jitter=20ms,loss=5%,dup=1%,reorder=2%". The empty list is a perfect link.
//
// The round trip is split evenly, and the other settings apply to each direction. A key that starts with "up." or
// "down." sets that direction alone; "up.rtt=100ms" gives it a delay of 50 ms. The list may start with a preset, which
// the rest then adjusts: perfect, lan, broadband, wifi, mobile, bad or awful.
func Parse(text string) (Conditions, error) {
	var c Conditions
	for i, item := range strings.Split(text, ",") {
		item = strings.TrimSpace(item)
		var err error
		switch key, value, isSetting := strings.Cut(strings.ToLower(item), "="); {
		case item == "":
		case isSetting:
			err = c.set(strings.TrimSpace(key), strings.TrimSpace(value))
		case i == 0:
			c, err = preset(key)
		default:
			err = errors.New("want key=value, such as loss=5%; a preset goes first in the list")
		}
		if err != nil {
			return Conditions{}, fmt.Errorf("network conditions %.40q: %w", item, err)
		}
	}
	return c, nil
}

func preset(name string) (Conditions, error) {
	var names []string
	for _, p := range presets {
		if p.name == name {
			return Parse(p.settings)
		}
		names = append(names, p.name)
	}
	return Conditions{}, fmt.Errorf("no such preset: use one of %s, or a list such as rtt=150ms,loss=5%%",
		strings.Join(names, ", "))
}

func (c *Conditions) set(key, value string) error {
	directions := []*Direction{&c.Up, &c.Down}
	if rest, ok := strings.CutPrefix(key, "up."); ok {
		key, directions = rest, directions[:1]
	} else if rest, ok := strings.CutPrefix(key, "down."); ok {
		key, directions = rest, directions[1:]
	}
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
	return fmt.Errorf("no such setting: use one of %s", strings.Join(keys, ", "))
}

// String returns the form that [Parse] reads.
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
	if len(items) == 0 {
		return "perfect"
	}
	return strings.Join(items, ",")
}

// MarshalText returns the form that [Parse] reads.
func (c Conditions) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText calls [Parse], so that Conditions can be a flag or a field of a settings file.
func (c *Conditions) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*c = parsed
	}
	return err
}
