package netsim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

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
	define("burst", func(d *Direction) *float64 { return &d.Burst }, parseBurst, formatNumber),
	share("dup", func(d *Direction) *float64 { return &d.Duplicate }),
	share("reorder", func(d *Direction) *float64 { return &d.Reorder }),
	define("rate", func(d *Direction) *int64 { return &d.Rate }, parseRate, formatRate),
	duration("queue", 1, func(d *Direction) *time.Duration { return &d.Queue }),
	define("mtu", func(d *Direction) *int { return &d.MTU }, parseMTU, strconv.Itoa),
	define("outage", func(d *Direction) *outage { return &d.outage }, parseOutage, formatOutage),
}

// define makes a setting of a field. The text 0 turns any setting off.
func define[T comparable](key string, field func(*Direction) *T, parse func(string) (T, error),
	format func(T) string,
) setting {
	var zero T
	return setting{
		key: key,
		parse: func(d *Direction, text string) (err error) {
			*field(d) = zero
			if text != "0" {
				*field(d), err = parse(text)
			}
			return err
		},
		format: func(d Direction) string {
			if *field(&d) == zero {
				return ""
			}
			return format(*field(&d))
		},
	}
}

// duration makes a setting whose text is a multiple of the field.
func duration(key string, multiple time.Duration, field func(*Direction) *time.Duration) setting {
	parse := func(text string) (time.Duration, error) {
		v, err := time.ParseDuration(text)
		if err != nil || v < 0 || v > multiple*maxDelay {
			return 0, fmt.Errorf("want a time from 0 to %v with its unit, such as %s=50ms", multiple*maxDelay, key)
		}
		return v / multiple, nil
	}
	return define(key, field, parse, func(v time.Duration) string { return (v * multiple).String() })
}

func share(key string, field func(*Direction) *float64) setting {
	parse := func(text string) (float64, error) {
		number, isPercent := strings.CutSuffix(text, "%")
		// A bare 1 could mean one packet in a hundred or all of them, so only 0 may go without the sign.
		if v, ok := numberWithin(number, 0, 100); ok && (isPercent || v == 0) {
			return v / 100, nil
		}
		return 0, fmt.Errorf("want a percentage from 0%% to 100%%, such as %s=5%%", key)
	}
	return define(key, field, parse, func(v float64) string { return formatNumber(v*100) + "%" })
}

func numberWithin(text string, lo, hi float64) (float64, bool) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return v, err == nil && v >= lo && v <= hi
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }

func parseBurst(text string) (float64, error) {
	if v, ok := numberWithin(text, 1, maxBurst); ok {
		return v, nil
	}
	return 0, fmt.Errorf("want the mean number of packets lost in a row, from 1 to %d, such as burst=4", maxBurst)
}

// rateUnits leaves out "mbps", which is bits to most people and bytes to tc.
var rateUnits = []struct {
	name string
	bits float64
}{{"gbit", 1e9}, {"mbit", 1e6}, {"kbit", 1e3}, {"bit", 1}}

func parseRate(text string) (int64, error) {
	for _, unit := range rateUnits {
		number, hasUnit := strings.CutSuffix(strings.TrimSuffix(text, "/s"), unit.name)
		if v, ok := numberWithin(number, minRate/unit.bits, maxRate/unit.bits); hasUnit && ok {
			return int64(math.Round(v * unit.bits)), nil
		}
	}
	return 0, errors.New("want bits a second from 1kbit to 100gbit, such as rate=500kbit or rate=2mbit")
}

func formatRate(rate int64) string {
	units := rateUnits
	for len(units) > 1 && float64(rate) < units[0].bits {
		units = units[1:]
	}
	return formatNumber(float64(rate)/units[0].bits) + units[0].name
}

func parseMTU(text string) (int, error) {
	const lo, hi = 68, maxPacket + headerBytes // IPv4's own bounds
	v, err := strconv.Atoi(text)
	if err != nil || v < lo || v > hi {
		return 0, fmt.Errorf("want bytes from %d to %d, headers included, such as mtu=1280", lo, hi)
	}
	return v, nil
}

// parseOutage reads LENGTH@START/EVERY, where either of the last two may be left out.
func parseOutage(text string) (outage, error) {
	valid := true
	read := func(text string) time.Duration {
		v, err := time.ParseDuration(strings.TrimSpace(text))
		valid = valid && err == nil && v >= 0
		return v
	}
	rest, every, repeats := strings.Cut(text, "/")
	length, start, hasStart := strings.Cut(rest, "@")
	o := outage{Length: read(length)}
	if repeats {
		o.Every = read(every)
		o.Start = o.Every - o.Length // last in each period, so that players can join first
	}
	if hasStart {
		o.Start = read(start)
	}
	switch {
	case !valid || o.Length == 0 || !repeats && !hasStart:
		return outage{}, errors.New("want a length and when: outage=2s@10s is once, and outage=2s/30s is every 30s")
	case repeats && o.Every <= o.Length:
		return outage{}, errors.New("the link would never be up: want a length below the period, such as outage=2s/30s")
	}
	return o, nil
}

func formatOutage(o outage) string {
	text := o.Length.String()
	if o.Every == 0 || o.Start != o.Every-o.Length {
		text += "@" + o.Start.String()
	}
	if o.Every != 0 {
		text += "/" + o.Every.String()
	}
	return text
}
