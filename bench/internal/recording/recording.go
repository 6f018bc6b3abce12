// Package recording reads recordings of a tracked head and hands.
package recording

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// Frame is one sample, timed from the first.
type Frame struct {
	At   time.Duration
	Body vr.Body
}

// Recording has at least two frames, in order of time.
type Recording []Frame

const (
	columns   = 22
	maxBytes  = 1 << 28
	maxLength = 2 * time.Hour
)

// Load reads a .csv or .csv.gz file. After a line of names, each line holds seconds, and then the position and the
// quaternion of the head, the left hand and the right, in left-handed axes. A frame that repeats a time is left out.
func Load(path string) (Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		text, err = gzip.NewReader(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	limited := &io.LimitedReader{R: text, N: maxBytes}
	r, err := parse(limited)
	if limited.N == 0 {
		err = fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

func parse(text io.Reader) (r Recording, _ error) {
	lines := csv.NewReader(text)
	lines.FieldsPerRecord, lines.ReuseRecord = columns, true
	var start float64
	for line := 1; ; line++ {
		fields, err := lines.Read()
		switch {
		case errors.Is(err, io.EOF) && len(r) < 2:
			return nil, errors.New("it has fewer than two frames")
		case errors.Is(err, io.EOF):
			return r, nil
		case err != nil:
			return nil, fmt.Errorf("%w (a recording has %d columns)", err, columns)
		case line == 1:
			continue
		}
		var v [columns]float64
		for i, field := range fields {
			v[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64)
			if err != nil {
				return nil, fmt.Errorf("line %d: column %d is not a number", line, i+1)
			}
		}
		if len(r) == 0 {
			start = v[0]
		}
		if seconds := v[0] - start; !(seconds >= 0 && seconds <= maxLength.Seconds()) {
			return nil, fmt.Errorf("line %d: its time is not within %v after the first", line, maxLength)
		}
		if at := time.Duration((v[0] - start) * float64(time.Second)); len(r) == 0 || at > r[len(r)-1].At {
			r = append(r, Frame{at, vr.Body{Head: pose(v[1:]), Hands: [2]vr.Hand{{Pose: pose(v[8:])}, {Pose: pose(v[15:])}}}})
		}
	}
}

// pose mirrors z, which makes the axes right-handed.
func pose(v []float64) vr.Pose {
	return vr.Pose{Pos: geom.V3(v[0], v[1], -v[2]), Rot: geom.Quat{X: -v[3], Y: -v[4], Z: v[5], W: v[6]}}
}

// Length returns the time of the last frame.
func (r Recording) Length() time.Duration { return r[len(r)-1].At }

// Hands returns the hands at any moment, between the frames on either side.
func (r Recording) Hands(at time.Duration) (hands [2]vr.Hand) {
	i := geom.Clamp(sort.Search(len(r), func(i int) bool { return r[i].At > at }), 1, len(r)-1)
	a, b := r[i-1], r[i]
	t := geom.Clamp(float64(at-a.At)/float64(b.At-a.At), 0, 1)
	for side, from := range a.Body.Hands {
		to := b.Body.Hands[side]
		hands[side].Pose = vr.Pose{Pos: from.Pos.Lerp(to.Pos, t), Rot: from.Rot.Slerp(to.Rot, t)}
	}
	return hands
}

// Every returns the first frame of each period.
func (r Recording) Every(period time.Duration) (thinned Recording) {
	for i, f := range r {
		if i == 0 || i == len(r)-1 || f.At/period != r[i-1].At/period {
			thinned = append(thinned, f)
		}
	}
	return thinned
}
