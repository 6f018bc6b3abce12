package rules

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Mind is what a bot remembers from tick to tick. The rules never read it; it is here to be part of the world.
type Mind struct {
	Tick      riposte.Tick // when the bot last thought
	Last      Input        // what it decided then
	Life      uint8        // the life that the rest is about
	Favourite WeaponID

	Goal    int32        // the spot that it is travelling to, or -1 to wait
	Rethink riposte.Tick // when it picks another
	Link    int32        // the flight that it is on, until Landed
	Leg     uint16       // how far that flight has got
	Landed  riposte.Tick
	Anchor  geom.Vec2    // where it last made progress
	Stuck   riposte.Tick // when it will have been there too long
	Flail   riposte.Tick // until when it jumps about to get free

	Target  riposte.PlayerID // whom it sees
	Look    riposte.Tick     // when it looks around again
	React   riposte.Tick     // when it can first shoot at the target
	Drift   geom.Vec2        // the target's velocity, as far as the bot has taken it in
	Error   float64          // what it is adding to its aim
	Heading float64          // which way it is dodging or flailing: -1, 0 or 1
	Dodge   riposte.Tick     // when it changes that
}

// Describe lists the fields for Riposte.
func (m *Mind) Describe(f *riposte.Fields) {
	for _, tick := range [...]*riposte.Tick{
		&m.Tick, &m.Rethink, &m.Landed, &m.Stuck, &m.Flail, &m.Look, &m.React, &m.Dodge,
	} {
		riposte.Stamp(f, tick)
	}
	m.Last.Describe(f)
	riposte.Int(f, &m.Life, 0, math.MaxUint8)
	m.Favourite.describe(f)
	riposte.Int(f, &m.Goal, -1, math.MaxInt32)
	riposte.Int(f, &m.Link, -1, math.MaxInt32)
	riposte.Int(f, &m.Leg, 0, math.MaxUint16)
	riposte.Vec2(f, &m.Anchor, -extent, extent, 1)
	riposte.Who(f, &m.Target)
	riposte.Vec2(f, &m.Drift, -maxSpeed, maxSpeed, velocityStep)
	riposte.Angle(f, &m.Error, aimBits)
	riposte.Float(f, &m.Heading, -1, 1, 1)
}
