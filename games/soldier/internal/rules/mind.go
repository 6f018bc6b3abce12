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
	Survey    uint32       // names the graph that its spots and links belong to
	Favourite Loadout
	Skill     int8 // from -1 to 1; it is set once, so another host's choice does not change it

	Goal    int32        // the spot that it is travelling to, or -1 to wait
	Mark    geom.Vec2    // the very place that it is after, if Urgent
	Urgent  bool         // it does not stop on the way to fight
	Rethink riposte.Tick // when it picks another goal
	Flank   int32        // the spot by way of which it raids, or -1
	Laden   bool         // it had a flag when it chose these
	Link    int32        // the flight that it is on, until Landed
	Leg     uint16       // how far that flight has got
	Landed  riposte.Tick
	Anchor  geom.Vec2    // where it last made progress
	Stuck   riposte.Tick // when it will have been there too long
	Flail   riposte.Tick // until when it jumps about to get free

	Combat `riposte:"inline"`
}

// Combat is what a bot remembers of its fight.
type Combat struct {
	Target  riposte.PlayerID // whom it sees
	Look    riposte.Tick     // when it looks around again
	React   riposte.Tick     // when it can first shoot at the target
	Drift   geom.Vec2        // the target's velocity, as far as the bot has taken it in
	Error   float64          // what it is adding to its aim
	Heading float64          // which way it is dodging or flailing: -1, 0 or 1
	Dodge   riposte.Tick     // when it changes that
	Soar    riposte.Tick     // until when it dodges upward on its jets
}

// Describe lists the fields for Riposte.
func (m *Mind) Describe(f *riposte.Fields) {
	for _, tick := range [...]*riposte.Tick{
		&m.Tick, &m.Rethink, &m.Landed, &m.Stuck, &m.Flail, &m.Look, &m.React, &m.Dodge, &m.Soar,
	} {
		riposte.Stamp(f, tick)
	}
	for _, index := range [...]*int32{&m.Goal, &m.Flank, &m.Link} {
		riposte.Int(f, index, -1, math.MaxInt32)
	}
	m.Last.Describe(f)
	riposte.Int(f, &m.Life, 0, math.MaxUint8)
	riposte.Int(f, &m.Survey, 0, math.MaxUint32)
	m.Favourite.Primary.describe(f)
	riposte.Bool(f, &m.Favourite.Knife)
	riposte.Int(f, &m.Skill, -1, 1)
	riposte.Bool(f, &m.Urgent)
	riposte.Bool(f, &m.Laden)
	riposte.Int(f, &m.Leg, 0, math.MaxUint16)
	riposte.Vec2(f, &m.Anchor, -extent, extent, 1)
	riposte.Vec2(f, &m.Mark, -extent, extent, 1)
	riposte.Who(f, &m.Target)
	riposte.Vec2(f, &m.Drift, -maxSpeed, maxSpeed, velocityStep)
	riposte.Angle(f, &m.Error, aimBits)
	riposte.Float(f, &m.Heading, -1, 1, 1)
}
