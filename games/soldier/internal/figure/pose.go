package figure

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

type joint int

// The near limbs are those on the viewer's side of the body.
const (
	head joint = iota
	neck
	hip
	nearKnee
	nearFoot
	nearElbow
	nearHand
	farKnee
	farFoot
	farElbow
	farHand
	butt // of the gun, which a ragdoll lets go of
	barrel
	jointCount

	farSide = farKnee - nearKnee
)

// The lengths of the bones. Each limb has two.
const neckBone, spine, legBone, armBone, gunBone = 2.7, 6.6, 4.7, 4.0, 10.0

// Pose is a skeleton, in the map's coordinates.
type Pose struct {
	joints [jointCount]geom.Vec2
	facing float64    // 1 for right, -1 for left
	gun    *paint.Art // nil for none
}

// Centre returns the middle of the body.
func (p *Pose) Centre() geom.Vec2 { return p.joints[hip].Lerp(p.joints[neck], 0.3) }

// Barrel returns a point some way along the gun, and the angle that the gun points at.
func (p *Pose) Barrel(distance float64) (geom.Vec2, float64) {
	along := p.joints[barrel].Sub(p.joints[butt]).Unit()
	return p.joints[butt].Add(along.Scale(distance)), along.Angle()
}

// Disarmed returns the pose without its gun.
func (p *Pose) Disarmed() Pose { return Pose{joints: p.joints, facing: p.facing} }

// Mast returns the matrix for a flag that is carried on the back, and streams behind.
func (p *Pose) Mast(camera paint.Matrix) paint.Matrix {
	lean := p.joints[neck].Sub(p.joints[hip]).X / spine
	return camera.At(p.joints[hip].Add(geom.V2(-2.5*p.facing, 0))).Turned(0.3*lean-0.3*p.facing).Scaled(-p.facing, 1)
}

// Nozzle returns where the jet leaves the pack, and its direction.
func (p *Pose) Nozzle() (at, direction geom.Vec2) {
	pack := p.bone(paint.Shift(0, 0), p.joints[neck], p.joints[hip])
	return pack.Apply(geom.V2(7, 3.6)), pack.X.Add(pack.Y.Scale(0.15))
}

func (p *Pose) bone(camera paint.Matrix, from, to geom.Vec2) paint.Matrix {
	return camera.Toward(from, to).Scaled(1, p.facing)
}

func (p *Pose) shoulder() geom.Vec2 { return p.joints[neck].Lerp(p.joints[hip], 0.2) }

// Draw draws the pose in a uniform.
func (p *Pose) Draw(pen *paint.Pen, camera paint.Matrix, u *Uniform, opacity float64) {
	j := &p.joints
	part := func(art *paint.Art, from, to geom.Vec2) { pen.Art(art, p.bone(camera, from, to), opacity) }
	leg := func(l *limbs, side joint) {
		part(l.thigh, j[hip], j[nearKnee+side])
		part(l.shin, j[nearKnee+side], j[nearFoot+side])
	}
	arm := func(l *limbs, side joint) {
		part(l.upperArm, p.shoulder(), j[nearElbow+side])
		part(l.forearm, j[nearElbow+side], j[nearHand+side])
	}
	arm(&u.far, farSide)
	leg(&u.far, farSide)
	leg(&u.near, 0)
	part(u.torso, j[neck], j[hip])
	pen.Art(u.head, camera.Toward(j[head], j[neck]).Turned(-math.Pi/2).Scaled(p.facing, 1), opacity)
	if p.gun != nil {
		part(p.gun, j[butt], j[barrel])
	}
	arm(&u.near, 0)
}

// reach bends a limb of two equal bones from root toward target. A positive bend puts the middle joint on the
// clockwise side.
func reach(root, target geom.Vec2, bone, bend float64) (middle, end geom.Vec2) {
	toward := target.Sub(root).Unit()
	half := min(root.Dist(target)/2, bone)
	middle = root.Add(toward.Scale(half)).Add(toward.Perp().Scale(bend * math.Sqrt(bone*bone-half*half)))
	return middle, root.Add(toward.Scale(2 * half))
}

// turn rotates the whole skeleton about a point.
func (p *Pose) turn(about geom.Vec2, angle float64) {
	if angle == 0 {
		return
	}
	m := paint.Shift(about.X, about.Y).Turned(angle)
	for j, at := range p.joints {
		p.joints[j] = m.Apply(at.Sub(about))
	}
}
