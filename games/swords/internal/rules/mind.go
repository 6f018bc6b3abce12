package rules

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Mind is what a bot remembers. Package bot gives it meaning. Its times are on the clock of the bot's own view.
type Mind struct {
	Thought   time.Duration // when it last did
	Skill     uint8         // it is set once, so another host's choice does not change it
	Foe       riposte.PlayerID
	Vel       geom.Vec3
	Grip, Aim geom.Vec3 // the sword hand and the blade's direction, from the head as it faces

	Act       uint8
	Until     time.Duration // the act ends
	Cut       uint8         // the line of its attack
	Clockwise bool

	Threat  uint8         // the line that the foe's blade is in
	Noticed time.Duration // since when
	Heeded  bool          // whether Cover has answered it
	Cover   uint8         // the line that it guards
}

// Describe lists the fields for Riposte.
func (m *Mind) Describe(f *riposte.Fields) {
	for _, at := range []*time.Duration{&m.Thought, &m.Until, &m.Noticed} {
		describeMoment(f, at)
	}
	for _, v := range []*geom.Vec3{&m.Vel, &m.Grip, &m.Aim} {
		riposte.Vec3(f, v, -8, 8, 1.0/8192)
	}
	for _, choice := range []*uint8{&m.Act, &m.Cut, &m.Threat, &m.Cover} {
		riposte.Int(f, choice, 0, 7)
	}
	riposte.Int(f, &m.Skill, 0, 2)
	riposte.Who(f, &m.Foe)
	riposte.Bool(f, &m.Clockwise)
	riposte.Bool(f, &m.Heeded)
}
