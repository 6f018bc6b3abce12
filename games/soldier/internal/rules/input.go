package rules

import "github.com/riposte-net/riposte"

// Input is what a player does in one tick.
type Input struct {
	Left, Right, Jump, Crouch, Jet, Fire bool    // held
	Aim                                  float64 // radians, from [Soldier.Shoulder]

	// The rest are pressed, and count for one tick.

	Throw, Reload bool
	Swap          bool  // takes up the other weapon
	Prone         bool  // lies down, or gets up
	Roll          bool  // on the ground a roll, and in the air a backflip
	Choose        uint8 // one more than a [WeaponID] to put in the loadout, or 0; see [Soldier.MayRearm]
}

// Describe lists the fields for Riposte.
func (in *Input) Describe(f *riposte.Fields) {
	for _, held := range [...]*bool{&in.Left, &in.Right, &in.Jump, &in.Crouch, &in.Jet, &in.Fire} {
		riposte.Bool(f, held)
	}
	riposte.Angle(f, &in.Aim, aimBits)
	for _, pressed := range [...]*bool{&in.Throw, &in.Reload, &in.Swap, &in.Prone, &in.Roll} {
		riposte.Bool(f, pressed).Pressed()
	}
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
