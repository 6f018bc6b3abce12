package bot

import (
	"github.com/riposte-net/riposte/geom"
)

const (
	handSpeed = 3.5 // metres a second
	// Outside a cut the blade moves more slowly, at these speeds of the hand and the wrist.
	easyHand, easyWrist = 2.0, 4.5
)

// A stance is where the sword hand is and where the blade points, from the head as it faces.
type stance struct{ grip, aim geom.Vec3 }

func hold(x, y, z float64, aim geom.Vec3) stance { return stance{geom.V3(x, y, z), aim.Unit()} }

var (
	atEase = hold(0.3, -0.7, -0.15, geom.V3(0.1, -0.6, -0.8))

	guards = [lines]stance{
		middle: hold(0.15, -0.5, -0.3, geom.V3(-0.1, 0.85, -0.5)),
		left:   hold(-0.3, -0.6, -0.3, geom.V3(0, 1, -0.15)),
		right:  hold(0.3, -0.6, -0.3, geom.V3(0, 1, -0.15)),
		high:   hold(0.45, 0.15, -0.35, geom.V3(-1, 0.2, -0.05)),
	}

	// cuts has the wind-up, the middle and the end of the cut from each line.
	cuts = [lines][3]stance{
		left: {
			hold(-0.25, -0.25, -0.25, geom.V3(-0.9, 0.35, 0.15)),
			hold(0, -0.35, -0.5, geom.V3(0, -0.05, -1)),
			hold(0.35, -0.5, -0.35, geom.V3(0.45, -0.5, -0.7)),
		},
		right: {
			hold(0.4, -0.2, -0.15, geom.V3(0.9, 0.35, 0.15)),
			hold(0.05, -0.35, -0.5, geom.V3(0, -0.05, -1)),
			hold(-0.15, -0.5, -0.4, geom.V3(-0.45, -0.5, -0.7)),
		},
		high: {
			hold(0.15, 0.15, -0.2, geom.V3(0.05, 0.95, 0.3)),
			hold(0.03, -0.1, -0.5, geom.V3(0, 0.05, -1)),
			hold(0.1, -0.5, -0.4, geom.V3(0, -0.55, -0.8)),
		},
	}
)

// goal returns the stance that the act calls for.
func (t *turn) goal() stance {
	switch {
	case t.Foe == 0:
		return atEase
	case t.Act >= windingUp && t.Act <= followingThrough:
		return cuts[t.Cut%lines][t.Act-windingUp]
	}
	return guards[t.Cover%lines]
}

func (t *turn) posed() bool { return t.Aim.Dist(t.goal().aim) < 0.1 }

// wield moves the sword toward its goal.
func (t *turn) wield() {
	goal, hand, wrist := t.goal(), easyHand, easyWrist
	if t.Act == cutting || t.Act == followingThrough {
		hand, wrist = handSpeed, t.cutRate
	}
	if t.Aim == (geom.Vec3{}) {
		t.Grip, t.Aim = goal.grip, goal.aim
	}
	t.Grip = toward(t.Grip, goal.grip, hand*t.dt)
	axis := t.Aim.Cross(goal.aim)
	angle := geom.Atan2(axis.Len(), t.Aim.Dot(goal.aim))
	t.Aim = geom.AxisAngle(axis, min(angle, wrist*t.dt)).Rotate(t.Aim).Unit()
}
