package vr

import (
	"strings"
	"time"

	"github.com/riposte-net/riposte/geom"
)

// Faults says what the authority found wrong with a sample.
type Faults uint8

// The faults. HandInWall is the one that honest players commit all the time, since nothing stops a real hand. The hand
// is stopped at the obstacle, and the sample does not count as clamped.
const (
	LongArm Faults = 1 << iota
	FastHead
	FastHand
	HeadInWall
	HandInWall

	faultBits = iota
)

// String lists the faults in words, such as "a hand out of reach, a head in a wall".
func (f Faults) String() string {
	var list []string
	for i, words := range [faultBits]string{
		"a hand out of reach", "a head too fast", "a hand too fast", "a head in a wall", "a hand in a wall",
	} {
		if f&(1<<i) != 0 {
			list = append(list, words)
		}
	}
	return strings.Join(list, ", ")
}

const (
	lungeSlack = 0.08 // metres that a head may get ahead of its top speed
	roomSlack  = 2.0  // and of the speed that it can keep up

	glitchRate, glitchSlack = 0.5, 2 // jumps of the head: a second, and at once (out and back)
	cutRate, cutSlack       = 8.0, 4 // snap turns

	settling       = 100 * time.Millisecond // after a placement, while a tracker's first frames may be anywhere
	taintTime      = 200 * time.Millisecond // for which a fault taints the samples after it
	correctionWait = time.Second            // for which a head waits for its owner's correction
	tallest        = 2.6                    // metres
	wallTolerance  = 0.5                    // metres that an honest head may be in a wall before its correction comes
	faultDecay     = 5                      // a fault is forgotten in so many times its length
)

// A leakyBucket limits a speed over every window at once. It holds what has been spent.
type leakyBucket float64

func (b leakyBucket) left(rate, slack, seconds float64) float64 {
	return slack - float64(b) + geom.Mul(rate, seconds)
}

func (b *leakyBucket) spend(amount, rate, seconds float64) {
	*b = max(*b+leakyBucket(amount-geom.Mul(rate, seconds)), 0)
}

// validator is what the authority remembers of how one player has moved. Its fields are exported to be saved.
type validator struct {
	Lunge, Room, Glitches, Cuts leakyBucket
	Hands                       [2]leakyBucket

	Claimed     geom.Vec3 // the head, in the last sample
	ClaimedCuts uint8
	Off         Faults        // why the head is not where it was claimed to be
	OffFor      time.Duration // and for how long
	Settling    time.Duration
	Tainted     time.Duration

	FaultTime time.Duration
	Counted   Faults
}

// validate turns a claimed sample into a judged one, given the last of those, the time between, and the player's floor.
func (j *validator) validate(c *Config, last, r *record, gap time.Duration, floor float64) {
	seconds, claimed, settles := gap.Seconds(), r.head(), j.Settling > 0
	arms, from, cut := [2]geom.Vec3{r.arm(Left), r.arm(Right)}, last.head(), j.cut(r.cuts, seconds)
	if settles {
		from = c.slide(from, geom.V3(from.X, geom.Clamp(claimed.Y, floor, floor+tallest), from.Z), headRadius)
	}
	r.cuts, r.faults, r.jumped = last.cuts, 0, cut || settles
	if cut {
		r.cuts = (r.cuts + 1) % (1 << cutBits)
	}
	head := j.head(c, r, from, gap)
	r.pos[0] = packPos(head)
	for side, arm := range arms {
		before := last.arm(side)
		if cut || settles {
			before = shortened(arm, c.Reach)
		}
		r.pos[1+side] = packPos(head.Add(j.arm(c, r, side, before, arm, seconds)))
	}
	j.countFaults(r, gap, head.Dist(claimed))
}

// cut reports whether a sample declares a snap turn, and may.
func (j *validator) cut(count uint8, seconds float64) bool {
	allowed := count != j.ClaimedCuts && j.Cuts.left(cutRate, cutSlack, seconds) >= 1
	j.ClaimedCuts = count
	j.Cuts.spend(oneIf(allowed), cutRate, seconds)
	return allowed
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// head returns where the head is taken to be.
func (j *validator) head(c *Config, r *record, from geom.Vec3, gap time.Duration) geom.Vec3 {
	seconds, claimed := gap.Seconds(), r.head()
	top, steady := c.WalkSpeed+c.HeadSpeed, c.WalkSpeed+c.HeadSpeed/3
	room := j.Room.left(steady, roomSlack, seconds)
	allowed := min(j.Lunge.left(top, lungeSlack, seconds), room)
	sudden := leakyBucket(0).left(top, lungeSlack, seconds) // a longer step is a jump, however still the head was
	step, own := claimed.Sub(from), claimed.Sub(j.Claimed)
	length, glitch := step.Len(), false

	switch {
	case length <= allowed:
	case j.Off == 0 && length > sudden && length <= min(sudden-lungeSlack+c.Glitch, room) &&
		j.Glitches.left(glitchRate, glitchSlack, seconds) >= 1:
		glitch, r.jumped = true, true
	case j.OffFor >= correctionWait: // its owner takes no corrections, so it walks there
		r.faults |= FastHead
		step = shortened(step, c.WalkSpeed*seconds)
	default:
		// While a correction is on its way, the head goes on with its own motion and keeps its error, so that every
		// verdict asks for the same thing. Motion that lessens the error is the correction arriving.
		r.faults |= j.Off
		if own.Len() > allowed || j.Off == 0 {
			r.faults |= FastHead
		}
		if own.Len() > sudden || step.Sub(own).Len() > length {
			own = geom.Vec3{}
		}
		step = own
		if own.Len() > allowed || j.Off&FastHead != 0 {
			step = shortened(own, c.WalkSpeed*seconds)
		}
	}

	to := c.slide(from, from.Add(step), headRadius)
	if to.Dist(from.Add(step)) > touch {
		r.faults |= HeadInWall
	}
	went := min(to.Dist(from), step.Len())
	j.Room.spend(went, steady, seconds)
	j.Lunge.spend(geom.Mul(went, oneIf(!glitch)), top, seconds)
	j.Glitches.spend(oneIf(glitch), glitchRate, seconds)
	j.Claimed, j.Off, j.OffFor = claimed, r.faults, j.OffFor+gap
	if j.Off == 0 {
		j.OffFor = 0
	}
	return to
}

// arm returns where a hand is taken to be, from the judged head.
func (j *validator) arm(c *Config, r *record, side int, before, arm geom.Vec3, seconds float64) geom.Vec3 {
	if arm.Len() > c.Reach+touch {
		arm, r.faults = shortened(arm, c.Reach), r.faults|LongArm
	}
	if free := c.reach(r.head(), arm); free != arm {
		arm, r.faults = free, r.faults|HandInWall
	}
	spent, step := &j.Hands[side], arm.Sub(before)
	if allowed := spent.left(c.HandSpeed, glitchSlack*c.Glitch, seconds); step.Len() > allowed {
		step, r.faults = shortened(step, max(allowed, 0)), r.faults|FastHand
		arm = c.reach(r.head(), before.Add(step))
	}
	spent.spend(step.Len(), c.HandSpeed, seconds)
	r.jumped = r.jumped || step.Len() > 2*c.HandSpeed*seconds
	return arm
}

// countFaults marks a sample as clamped or not, and adds up the player's time at fault.
func (j *validator) countFaults(r *record, gap time.Duration, displaced float64) {
	faults := r.faults &^ HandInWall
	j.Settling, j.Tainted = max(j.Settling-gap, 0), max(j.Tainted-gap, 0)
	if faults != 0 {
		j.Tainted = taintTime
	}
	r.clamped = j.Tainted > 0
	if faults&^HeadInWall != 0 || displaced > wallTolerance {
		j.FaultTime, j.Counted = j.FaultTime+min(gap, heartbeat), j.Counted|faults
	} else {
		j.FaultTime = max(j.FaultTime-gap/faultDecay, 0)
		if j.FaultTime == 0 {
			j.Counted = 0
		}
	}
}
