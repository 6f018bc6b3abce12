package voice

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const (
	ms       = time.Millisecond
	latency  = 50 * ms
	wideband = 9 << 3 // SILK, 20 ms
)

// A call is one speaker and one listener, with a network that the test plays.
type call struct {
	t        *testing.T
	now      time.Duration
	skew     time.Duration // of the speaker's clock
	sender   sender
	speaker  speaker
	underWay []delivery

	delays  []time.Duration // of each real frame, from being said to being played
	fillers int
	said    time.Duration // when the last frame that was played was
	end     time.Duration // of the last sound
}

type delivery struct {
	at   time.Duration
	data []byte
}

func dial(t *testing.T) *call { return &call{t: t, now: time.Minute, skew: 1234567 * ms} }

// speak says a frame every 20 ms. The network returns each one's time in transit, or a negative one to lose it.
func (c *call) speak(d time.Duration, network func() time.Duration) {
	for end := c.now + d; c.now < end; c.wait(usualLength) {
		signal := c.sender.pack(c.now+c.skew, binary.BigEndian.AppendUint64([]byte{wideband}, uint64(c.now)))
		if transit := network(); transit >= 0 {
			c.underWay = append(c.underWay, delivery{c.now + transit, bytes.Clone(signal)})
			slices.SortStableFunc(c.underWay, func(a, b delivery) int { return cmp.Compare(a.at, b.at) })
		}
	}
}

func (c *call) wait(d time.Duration) {
	for end := c.now + d; c.now < end; c.now += 10 * ms {
		for ; len(c.underWay) > 0 && c.underWay[0].at <= c.now; c.underWay = c.underWay[1:] {
			said, _ := parseSpeech(c.underWay[0].data)
			c.speaker.receive(c.now, said, nil)
		}
		for f, ok := c.speaker.playout.next(c.now); ok; f, ok = c.speaker.playout.next(c.now) {
			c.play(f)
		}
	}
}

func (c *call) play(f Frame) {
	start := c.now + f.Wait
	if start < c.end || f.Wait > maxWait {
		c.t.Fatalf("at %v a frame is to wait %v, and the last ends at %v", c.now, f.Wait, c.end)
	}
	c.end = start + f.Length
	if f.Filler {
		c.fillers++
		if !bytes.Equal(f.Data, []byte{wideband}) {
			c.t.Fatalf("a filler is %x", f.Data)
		}
		return
	}
	said := time.Duration(binary.BigEndian.Uint64(f.Data[1:]))
	if said <= c.said {
		c.t.Fatalf("the frame of %v was played after that of %v", said, c.said)
	}
	c.said, c.delays = said, append(c.delays, start-said)
}

func (c *call) delay() time.Duration { return c.delays[len(c.delays)-1] }

func steady() time.Duration { return latency }

// The speaker's clock also gains 200 parts in a million, which a fixed buffer would turn into 720 ms.
func TestDelayReturnsToItsTargetAfterEachBurstOfAnHour(t *testing.T) {
	const least, most = latency, latency + 20*ms + usualLength + slack + 10*ms // jitter, a frame, and the loop's step
	c, random := dial(t), rand.New(rand.NewPCG(1, 2))
	var blocked time.Duration
	network := func() time.Duration {
		c.skew += usualLength / 5000
		return max(blocked-c.now, 0) + latency + time.Duration(random.Int64N(int64(20*ms)))
	}
	between := func(lo, hi int) time.Duration { return time.Duration(lo+random.IntN(hi-lo)) * usualLength }
	bursts, worst := 0, time.Duration(0)
	for ; c.now < time.Hour+time.Minute; bursts++ {
		c.speak(between(5, 200), network)
		blocked, c.delays = c.now+between(10, 150), c.delays[:0]
		c.speak(blocked-c.now+200*ms, network)
		if peak := slices.Max(c.delays); peak <= most {
			t.Fatalf("burst %d raised the delay only to %v", bursts, peak)
		}
		if bursts%2 == 0 { // the rest recover in the middle of a sentence
			c.wait(between(0, 250))
		}
		c.speak(4*time.Second, network)
		worst = max(worst, c.delay())
		if c.delay() < least || c.delay() > most {
			t.Fatalf("4 s after burst %d the delay is %v, want %v to %v", bursts, c.delay(), least, most)
		}
		c.wait(between(0, 250))
	}
	t.Logf("after each of %d bursts the delay came back to %v or less", bursts, worst)
}

func TestLastOfARunOfLossesIsMendedAndTheRestAreBridged(t *testing.T) {
	for lost := 1; lost <= 3; lost++ {
		c := dial(t)
		c.speak(200*ms, steady)
		c.speak(time.Duration(lost)*usualLength, func() time.Duration { return -1 })
		c.speak(100*ms, steady)
		c.wait(latency)
		sounded := time.Duration(len(c.delays)+c.fillers) * usualLength
		silent := c.end - (time.Minute + c.delays[0]) - sounded
		if len(c.delays) != 16 || c.fillers < lost-1 || silent > 0 {
			t.Errorf("%d lost: %d frames, %d fillers and %v of silence", lost, len(c.delays), c.fillers, silent)
		}
	}
}

func TestBufferGrowsToCoverJitter(t *testing.T) {
	c, random := dial(t), rand.New(rand.NewPCG(3, 4))
	c.speak(5*time.Second, steady)
	calm := c.delay()
	rough := func() time.Duration { return latency + time.Duration(random.Int64N(int64(120*ms))) }
	c.speak(2*time.Second, rough)
	c.delays = nil
	c.speak(20*time.Second, rough)
	if calm > latency+usualLength+slack || len(c.delays) < 970 {
		t.Fatalf("the delay was %v when calm, and %d frames of 1000 were played when rough", calm, len(c.delays))
	}
}

func TestSpeakerIsHeardAtOnceOnANewClock(t *testing.T) {
	for _, jump := range []time.Duration{-20 * time.Minute, -2 * time.Second, time.Second, time.Minute} {
		c := dial(t)
		c.speak(time.Second, steady)
		c.wait(1500 * ms)
		c.sender, c.skew, c.delays = sender{}, c.skew+jump, nil
		c.speak(time.Second, steady)
		c.wait(time.Second)
		if len(c.delays) < 48 {
			t.Errorf("after a jump of %v, %d frames of 50 were played", jump, len(c.delays))
		}
	}
}

func TestLengthFollowsTheFirstBytes(t *testing.T) {
	for packet, want := range map[string]time.Duration{
		"\x00": 10 * ms, "\x18": 60 * ms, "\x60": 10 * ms, "\x78": 20 * ms, "\x80": 2500 * time.Microsecond,
		"\xfc": 20 * ms, "\xf9": 40 * ms, "\x1a": 120 * ms, "\xfb\x83": 60 * ms,
		"\x03": usualLength, "\x03\x00": usualLength, "\x1b\x03": usualLength,
	} {
		if got := length([]byte(packet)); got != want {
			t.Errorf("%x lasts %v, want %v", packet, got, want)
		}
	}
}

// The input is a run of signals, each after a byte of waiting and a byte of size.
func FuzzSignals(f *testing.F) {
	f.Add([]byte("\x14\x04\x00\x08\x00\x48\x14\x05\x01\x10\x00\x48\x48\xff\x05\x00\xff\x7f\x83\x30\x00\x02\x09\x00"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var s speaker
		for now := time.Minute; len(input) >= 2; {
			signal := input[2:min(len(input), 2+int(input[1]))]
			now, input = now+time.Duration(input[0])*ms, input[2+len(signal):]
			if said, ok := parseSpeech(signal); ok {
				s.receive(now, said, nil)
			}
			for f, ok := s.playout.next(now); ok; f, ok = s.playout.next(now) {
				if f.Wait > maxWait || f.Wait < -maxFill || len(f.Data) == 0 || len(s.playout.queue) > maxQueued {
					t.Fatalf("got %+v with %d queued", f, len(s.playout.queue))
				}
			}
		}
	})
}
