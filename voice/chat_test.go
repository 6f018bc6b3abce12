package voice_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/voice"
)

const frameLength = 20 * time.Millisecond

// A room is a match in which some players talk, and all listen.
type room struct {
	*ripostetest.Match[testgame.Room, testgame.Spot]
	talking map[int]bool
	heard   map[int][]sound
}

// A sound is a frame that was played, with the time since it was said.
type sound struct {
	from  riposte.PlayerID
	delay time.Duration
}

func gather(t *testing.T, players int, options ...ripostetest.Option) *room {
	options = append(options, ripostetest.Players(players), ripostetest.FrameRate(100))
	r := &room{ripostetest.NewMatch(t, testgame.Talk(), options...), map[int]bool{}, map[int][]sound{}}
	for player := range players {
		var next time.Time
		r.OnFrame(player, func(v *riposte.View[testgame.Room]) {
			if !r.talking[player] {
				next = r.Now()
			} else if !r.Now().Before(next) {
				next = next.Add(frameLength)
				if err := v.World.Voice.Say(frameAt(r.Now())); err != nil {
					t.Error(err)
				}
			}
			v.World.Voice.Listen(func(f voice.Frame) {
				if !f.Filler {
					said := time.Unix(0, int64(binary.BigEndian.Uint64(f.Data[1:])))
					r.heard[player] = append(r.heard[player], sound{f.From, r.Now().Add(f.Wait).Sub(said)})
				}
			})
		})
	}
	return r
}

// frameAt returns a frame of the usual size and length that holds a time.
func frameAt(now time.Time) []byte {
	return append(binary.BigEndian.AppendUint64([]byte{9 << 3}, uint64(now.UnixNano())), make([]byte, 51)...)
}

// voices returns whom a player hears in the next second.
func (r *room) voices(player int) (ids []riposte.PlayerID) {
	clear(r.heard)
	r.Run(time.Second)
	for _, s := range r.heard[player] {
		ids = append(ids, s.from)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestSpeechCrossesABadLinkInTimeAndOnlyWithinEarshot(t *testing.T) {
	const speaker, near, far, frames = 0, 1, 2, 3000
	r := gather(t, 3, ripostetest.Net("rtt=100ms,loss=5%"))
	r.SetInput(far, testgame.Spot{X: testgame.Earshot + 5})
	r.Run(time.Second)
	r.talking[speaker] = true
	r.Run(frames * frameLength)
	if !r.View(near).Voice.Speaking(r.ID(speaker)) || r.View(far).Voice.Speaking(r.ID(speaker)) {
		t.Error("the speaker should be marked for the near player alone")
	}
	r.talking[speaker] = false
	r.Run(time.Second)
	if r.View(near).Voice.Speaking(r.ID(speaker)) {
		t.Error("the mark outlasts the speech")
	}
	if len(r.heard[far])+len(r.heard[speaker]) > 0 {
		t.Errorf("the far player heard %d frames, and the speaker %d", len(r.heard[far]), len(r.heard[speaker]))
	}

	heard := r.heard[near]
	if len(heard) < frames*97/100 || len(heard) > frames+1 { // without the copies, 90% would cross both links
		t.Fatalf("%d frames of %d were played", len(heard), frames)
	}
	slices.SortFunc(heard, func(a, b sound) int { return int(a.delay - b.delay) })
	median, p99 := heard[len(heard)/2].delay, heard[len(heard)*99/100].delay
	t.Logf("%d frames of %d were played, after %v at the median and %v at p99", len(heard), frames, median, p99)
	if p99 > 180*time.Millisecond { // browsers add about 70 ms
		t.Error("that is too late")
	}
}

func TestTapGetsEachFrameOnceAndUnchanged(t *testing.T) {
	r := gather(t, 2, ripostetest.Net("rtt=50ms,dup=20%"))
	var got [][]byte
	r.View(1).Voice.Tap(func(from riposte.PlayerID, frame []byte) {
		got = append(got, bytes.Clone(frame))
		if from != r.ID(0) {
			t.Errorf("a frame came from %d", from)
		}
	})
	said := [][]byte{[]byte("not Opus"), {0xff}, {0xff}, bytes.Repeat([]byte{7}, voice.MaxFrame), {3, 0}}
	for _, frame := range said {
		if err := r.View(0).Voice.Say(frame); err != nil {
			t.Fatal(err)
		}
		r.Run(frameLength)
	}
	r.Run(time.Second)
	if !slices.EqualFunc(got, said, bytes.Equal) || len(r.heard[1]) > 0 {
		t.Fatalf("the tap got %q, and Listen %d frames", got, len(r.heard[1]))
	}
}

func TestCrowdIsCutToTheFirstFourAndMutingOneMakesRoom(t *testing.T) {
	const listener = 5
	r := gather(t, 6, ripostetest.Net("rtt=60ms"))
	for speaker := range listener {
		r.talking[speaker] = true
		r.Run(100 * time.Millisecond)
	}
	want := func(when string, speakers ...int) {
		t.Helper()
		var ids []riposte.PlayerID
		for _, s := range speakers {
			ids = append(ids, r.ID(s))
		}
		slices.Sort(ids)
		if !slices.Equal(r.voices(listener), ids) {
			t.Fatalf("%s the listener hears %v, want %v", when, r.voices(listener), ids)
		}
	}
	want("at first", 0, 1, 2, 3)

	chat := &r.View(listener).Voice
	chat.Mute(r.ID(1), true)
	want("after muting", 0, 2, 3, 4)
	if !chat.Muted(r.ID(1)) || chat.Speaking(r.ID(1)) || !slices.Contains(r.voices(0), r.ID(1)) {
		t.Fatal("muting should hide the mark, and be for that listener alone")
	}

	chat.Mute(r.ID(1), false)
	r.talking[0] = false
	r.Run(time.Second)
	want("after unmuting", 1, 2, 3, 4)
}

func TestFloodIsCutToTheRate(t *testing.T) {
	r, passed := gather(t, 2), 0
	r.View(1).Voice.Tap(func(_ riposte.PlayerID, frame []byte) { passed += len(frame) })
	for range 5 * 60 {
		if err := r.View(0).Voice.Say(make([]byte, 900)); err != nil {
			t.Fatal(err)
		}
		r.Step()
	}
	if passed < 16000 || passed > 6*16000 {
		t.Fatalf("%d bytes passed in 5 s", passed)
	}
}

func TestWhatCannotBeSaidIsRefused(t *testing.T) {
	r := gather(t, 1)
	chat := &r.View(0).Voice
	if chat.Say(nil) == nil || chat.Say(make([]byte, voice.MaxFrame+1)) == nil || r.World().Voice.Say([]byte{1}) == nil {
		t.Error("an empty frame, a huge one and the authority's should each be an error")
	}
	watcher := r.Dial(testgame.Talk(), riposte.ClientConfig{Spectator: true})
	r.RunUntil(time.Second, func() bool { return r.Frame(watcher) != nil })
	if err := r.View(watcher).Voice.Say(frameAt(r.Now())); err != nil || len(r.voices(0)) > 0 {
		t.Errorf("a spectator, who stands nowhere, was heard or got the error %v", err)
	}
}

func TestSteadySpeechAllocatesNothing(t *testing.T) {
	m := ripostetest.NewMatch(t, testgame.Talk(), ripostetest.Players(2))
	frame, played := frameAt(m.Now()), 0
	play := func(voice.Frame) { played++ }
	converse := func() {
		for tick := range 6 {
			if tick > 0 {
				_ = m.View(0).Voice.Say(frame) // played would show a failure
			}
			m.Step()
			m.View(1).Voice.Listen(play)
		}
	}
	for range 100 {
		converse()
	}
	if allocations := testing.AllocsPerRun(20, converse); allocations > 0 || played < 590 {
		t.Fatalf("%v allocations in six ticks, with %d frames played", allocations, played)
	}
}
