package stereo

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

func listen(t *testing.T, s *Stream, samples int) [][2]float32 {
	t.Helper()
	heard := make([][2]float32, samples)
	if err := binary.Read(s, binary.LittleEndian, heard); err != nil {
		t.Fatal(err)
	}
	return heard
}

func near(a, b [2]float32) bool { return math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])) < 1e-3 }

func TestVoicesAddUpOnTheirSidesAndEnd(t *testing.T) {
	var s Stream
	s.Load([]float32{1, -1}).Play(0.5, -1, false)
	s.Load([]float32{0.25}).Play(1, 1, false)
	s.Load([]float32{0, 0, 1}).Play(1, 0, false)
	s.Load(nil).Play(1, 0, true)
	want := [][2]float32{{0.5, 0.25}, {-0.5, 0}, {0.707, 0.707}, {0, 0}}
	if got := listen(t, &s, 4); !slices.EqualFunc(got, want, near) || len(s.voices) > 0 {
		t.Errorf("heard %v, want %v; %d voices are left", got, want, len(s.voices))
	}
}

func TestLoopFadesOutWhenStopped(t *testing.T) {
	var s Stream
	v := s.Load([]float32{1}).Play(1, -1, true)
	listen(t, &s, 100)
	v.Stop()
	v.Set(1, 0)
	heard := listen(t, &s, sound.Rate/20)
	if first, last := heard[0], heard[len(heard)-1]; first[0] < 0.95 || last != [2]float32{} || len(s.voices) > 0 {
		t.Errorf("it went from %v to %v, and %d voices are left", first, last, len(s.voices))
	}
}

func TestLoopIsSilentWhileNoFramesAreDrawn(t *testing.T) {
	var s Stream
	s.Load([]float32{1}).Play(1, -1, true)
	if got := listen(t, &s, sound.Rate)[sound.Rate-1]; got != [2]float32{} {
		t.Errorf("after a second without a frame: %v", got)
	}
	s.Sustain()
	if !near(listen(t, &s, 1)[0], [2]float32{1, 0}) {
		t.Error("the next frame did not bring it back")
	}
}
