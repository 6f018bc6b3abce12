package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/bench/internal/recording"
	"github.com/riposte-net/riposte/games/swords/practice"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/vr"
)

func init() {
	register[poseBench]("pose", "A recorded VR player in Swords, as an opponent sees them: error, delay and bytes.")
}

type poseBench struct {
	Recording string        `help:"A .csv or .csv.gz file. The default is all the real data, and each figure's worst."`
	Net       string        `default:"rtt=100ms,jitter=10ms,loss=2%" help:"Each player's link."`
	Lead      time.Duration `default:"60ms" range:"0,100ms" help:"How far the extrapolated view leads."`
	Seed      uint8         `default:"1" help:"Decides the links' chance."`
}

type poseFigures struct {
	Tip          float64 `json:"tip_p99_cm"`
	Baseline     float64 `json:"baseline_tip_p99_cm"`
	Delay        float64 `json:"delay_ms"`
	Up           float64 `json:"up_bytes_per_s"`
	Down         float64 `json:"down_bytes_per_s"`
	Corrected    float64 `json:"corrected_share"`
	Kicks        int     `json:"kicks"` // lost seats, and reports of an offender
	Interpolated float64 `json:"present_interpolated_mean_cm"`
	Extrapolated float64 `json:"present_extrapolated_mean_cm"`
}

type poseReport struct {
	poseFigures
	Rest       float64                `json:"rest_bytes_per_s"`
	Recordings map[string]poseFigures `json:"recordings"`
}

func (b *poseBench) measure(ctx context.Context) (report, error) {
	net, errNet := netsim.Load(b.Net, os.Open)
	paths, errPaths := b.paths()
	if err := errors.Join(errNet, errPaths); err != nil {
		return nil, err
	}
	r := &poseReport{Recordings: map[string]poseFigures{}}
	for _, path := range paths {
		rec, err := recording.Load(path)
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return nil, err
		}
		f, err := b.play(rec, net)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		r.Recordings[filepath.Base(path)] = f
		r.worsen(f)
	}
	m, err := newPoseMatch(net, b.Seed)
	if err != nil {
		return nil, err
	}
	m.player.onFrame, m.opponent.onFrame = m.holdStill, m.holdStill
	up, down := m.traffic(10 * time.Second)
	r.Rest = max(up, down)
	return r, m.mistake
}

func (b *poseBench) paths() ([]string, error) {
	if b.Recording != "" {
		return []string{b.Recording}, nil
	}
	dir, err := realdata.Find("vr")
	if err != nil {
		return nil, fmt.Errorf("give a --recording: %w", err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.csv*"))
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s holds no recording: give a --recording", dir)
	}
	return paths, err
}

// worsen keeps the worse of each figure, and the baseline that belongs to the worse tip.
func (w *poseFigures) worsen(f poseFigures) {
	if f.Tip >= w.Tip {
		w.Tip, w.Baseline = f.Tip, f.Baseline
	}
	w.Delay, w.Up, w.Down = max(w.Delay, f.Delay), max(w.Up, f.Up), max(w.Down, f.Down)
	w.Corrected, w.Kicks = max(w.Corrected, f.Corrected), w.Kicks+f.Kicks
	w.Interpolated, w.Extrapolated = max(w.Interpolated, f.Interpolated), max(w.Extrapolated, f.Extrapolated)
}

// playback plays a recording into a match, and notes what the opponent draws.
type playback struct {
	*poseMatch
	recording recording.Recording
	lead      time.Duration
	start     time.Time
	next      int
	rig       vr.Rig // as the player's settled, so that a correction would count as an error

	delays                          []time.Duration
	tip, interpolated, extrapolated tipErrors
}

func (b *poseBench) play(rec recording.Recording, net netsim.Conditions) (f poseFigures, _ error) {
	m, err := newPoseMatch(net, b.Seed)
	if err != nil {
		return f, err
	}
	r := &playback{poseMatch: m, recording: rec, lead: b.Lead, start: m.player.frameAt}
	m.player.onFrame, m.opponent.onFrame = r.track, r.watch
	f.Up, f.Down = m.traffic(rec.Length())
	var baseline tipErrors
	thinned := rec.Every(50 * time.Millisecond)
	for _, frame := range rec {
		baseline.add(thinned.Hands(frame.At), frame.Body.Hands)
	}
	if len(r.tip) == 0 || len(r.extrapolated) == 0 || len(baseline) == 0 {
		return f, errors.New("the opponent never saw the player: the recording is too short, or the link too poor")
	}
	f.Tip, f.Baseline = quantile(r.tip, 0.99), quantile(baseline, 0.99)
	f.Interpolated, f.Extrapolated = r.interpolated.mean(), r.extrapolated.mean()
	f.Delay, f.Corrected = milliseconds(quantile(r.delays, 0.99)), float64(m.corrected)/float64(m.judged)
	f.Kicks = m.offences
	if m.player.client.Err() != nil {
		f.Kicks++
	}
	return f, m.mistake
}

func (r *playback) track(v *riposte.View[practice.World]) {
	if r.next == len(r.recording) {
		return
	}
	frame := r.recording[r.next]
	if own := v.World.Poses.Track(v.Me, frame.At, frame.Body); r.judged == 0 {
		r.rig = own.Rig
	}
	r.next++
	if r.next < len(r.recording) {
		r.player.frameAt = r.player.frameAt.Add(r.recording[r.next].At - frame.At)
	}
}

func (r *playback) watch(v *riposte.View[practice.World]) {
	r.holdStill(v)
	poses, now := &v.World.Poses, r.opponent.frameAt.Sub(r.start)
	drawn, _ := poses.Drawn(r.player.id)
	if drawn.At == 0 {
		return // the first sample is on its way
	}
	recorded := func(at time.Duration) [2]vr.Hand { return r.rig.Apply(vr.Body{Hands: r.recording.Hands(at)}).Hands }
	r.delays = append(r.delays, now-drawn.At)
	r.tip.add(drawn.Hands, recorded(drawn.At))
	r.interpolated.add(drawn.Hands, recorded(now))
	poses.SetLead(r.lead)
	drawn, _ = poses.Drawn(r.player.id)
	r.extrapolated.add(drawn.Hands, recorded(now))
	poses.SetLead(0)
}

// tipErrors are distances in centimetres, between the tips of 1 m swords in each hand.
type tipErrors []float64

func (e *tipErrors) add(drawn, recorded [2]vr.Hand) {
	blade := geom.V3(0, 0, -1)
	for side, hand := range recorded {
		// Where the tracker lost a hand there is nothing to compare with.
		if d := drawn[side].Point(blade).Dist(hand.Point(blade)); !math.IsNaN(d) && !math.IsInf(d, 0) {
			*e = append(*e, 100*d)
		}
	}
}

func (e tipErrors) mean() (sum float64) {
	for _, d := range e {
		sum += d
	}
	return sum / float64(len(e))
}

func (r *poseReport) table(w io.Writer) {
	fmt.Fprintln(w, "recording\ttip p99, cm\tbaseline\tdelay p99, ms\tup, B/s\tdown\tcorrected\tkicks\t"+
		"from the present, cm\textrapolated")
	for _, name := range slices.Sorted(maps.Keys(r.Recordings)) {
		f := r.Recordings[name]
		fmt.Fprintf(w, "%s\t%.2f\t%.1f\t%.0f\t%.0f\t%.0f\t%.3f%%\t%d\t%.0f\t%.0f\n",
			name, f.Tip, f.Baseline, f.Delay, f.Up, f.Down, 100*f.Corrected, f.Kicks, f.Interpolated, f.Extrapolated)
	}
	fmt.Fprintf(w, "\nAt rest: %.0f B/s\n", r.Rest)
}
