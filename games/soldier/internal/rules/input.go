package rules

import "github.com/riposte-net/riposte"

// Input is what a player does in one tick.
type Input struct {
	Left, Right, Jump, Crouch, Jet, Fire bool    // held
	Aim                                  float64 // radians, from [Soldier.Shoulder]
	Throw, Reload                        bool    // pressed
	Choose                               uint8   // pressed: a weapon's number key, from 1, or 0 for no change
}

// Describe lists the fields for Riposte.
func (in *Input) Describe(f *riposte.Fields) {
	for _, held := range [...]*bool{&in.Left, &in.Right, &in.Jump, &in.Crouch, &in.Jet, &in.Fire} {
		riposte.Bool(f, held)
	}
	riposte.Angle(f, &in.Aim, aimBits)
	riposte.Bool(f, &in.Throw).Pressed()
	riposte.Bool(f, &in.Reload).Pressed()
	riposte.Int(f, &in.Choose, 0, uint8(len(Weapons))).Pressed()
}

// heading is -1 for left, 1 for right, and 0 for neither or both.
func (in *Input) heading() float64 {
	switch {
	case in.Left == in.Right:
		return 0
	case in.Left:
		return -1
	}
	return 1
}
