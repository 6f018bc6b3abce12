package netsim

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

const (
	maxTraceBytes  = 64 << 20
	maxTraceLength = 7 * 24 * time.Hour
)

type opener func(name string) (io.ReadCloser, error)

// loadTraces gives the named trace to one direction, or to Up and Down.
func loadTraces(directions []*Direction, name string, open opener) error {
	if name == "" {
		return errors.New("trace needs a file, such as trace=drive.csv or trace=lte.down")
	}
	extension, both := path.Ext(name), len(directions) == 2
	stem := strings.TrimSuffix(name, extension)
	if both && strings.EqualFold(extension, ".up") {
		return fmt.Errorf("%s: a capacity trace is named by its .down file: use trace=%s.down", name, stem)
	}
	trace, err := loadTrace(name, open)
	if err != nil {
		return err
	}
	for _, d := range directions {
		d.trace = trace
	}
	if both && trace.limitsCapacity() {
		up := stem + ".up"
		if extension == ".DOWN" {
			up = stem + ".UP"
		}
		directions[0].trace, err = loadTrace(up, open)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: put it beside the .down file, or use down.trace for one direction", err)
		}
	}
	return err
}

func loadTrace(name string, open opener) (*trace, error) {
	text, err := readText(name, open)
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err // which would give the name again
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	parse := parseRoundTrips
	if extension := strings.ToLower(path.Ext(name)); extension == ".down" || extension == ".up" {
		parse = parseCapacity
	}
	trace, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	trace.name = name
	return trace, nil
}

func parseCapacity(text string) (*trace, error) {
	var t trace
	for number, line := range contentLines(text) {
		at, ok := millis(strings.Trim(line, `"`), maxTraceLength)
		switch {
		case !ok:
			return nil, fmt.Errorf("line %d: %.40q is not a time: want one number a line, in milliseconds from 0 to %d",
				number, line, maxTraceLength.Milliseconds())
		case at < t.period:
			return nil, fmt.Errorf("line %d: %.40q is before the line above: sort the times", number, line)
		}
		t.times, t.period = append(t.times, at), at
	}
	if t.period < time.Millisecond {
		return nil, errors.New("the trace has no length: want one time a line, in milliseconds, the last at least 1")
	}
	return &t, nil
}

func parseRoundTrips(text string) (*trace, error) {
	var t trace
	var first, step time.Duration
	columns := findColumns(text)
	for number, line := range contentLines(text) {
		if number <= columns.headerLine {
			continue
		}
		sent, roundTrip, err := columns.read(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if t.times == nil {
			first = sent
		}
		sent -= first
		switch {
		case sent < t.period:
			return nil, fmt.Errorf("line %d: send_ms is less than in the row above: sort the rows by send_ms", number)
		case sent > maxTraceLength:
			return nil, fmt.Errorf("line %d: send_ms is over 7 days after the first: want milliseconds", number)
		}
		step = cmp.Or(sent-t.period, step)
		t.times, t.roundTrips, t.period = append(t.times, sent), append(t.roundTrips, roundTrip), sent
	}
	if t.times == nil {
		return nil, errors.New("no rows: want send_ms,rtt_ms on each line, such as 0,48")
	}
	t.period += cmp.Or(step, time.Second) // the last row lasts as long as the one before it
	return &t, nil
}

// millis reads a number of milliseconds, to the microsecond.
func millis(text string, limit time.Duration) (time.Duration, bool) {
	v, ok := numberWithin(text, 0, float64(limit.Milliseconds()))
	return time.Duration(float64(v*1000)+0.5) * time.Microsecond, ok
}
