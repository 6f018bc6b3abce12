package nav

import (
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// stuntTicks is how long a stunt is given to get somewhere.
const stuntTicks = 260

// stunt is keys held blindly for set times. Sliding along walls, stunts find what no flight up, across and down can:
// the way through a crooked shaft, round an overhang or under a low roof.
type stunt struct {
	right        bool
	stance       rules.Stance
	turn, thrust Leg // the ticks at which it turns back, and lets go of the jets
}

// stunts are tried in each direction from the end of each floor.
var stunts = [...]stunt{
	{stance: rules.Crouching, turn: stuntTicks}, {stance: rules.Prone, turn: stuntTicks},
	{turn: stuntTicks}, {turn: 20}, {turn: 50},
	{turn: stuntTicks, thrust: 40}, {turn: stuntTicks, thrust: 110}, {turn: stuntTicks, thrust: 220},
	{turn: 25, thrust: 70}, {turn: 45, thrust: 130}, {turn: 90, thrust: 200},
}

func (st stunt) keys(tick Leg, s *rules.Soldier) rules.Input {
	right, lift := st.right == (tick < st.turn), tick < st.thrust
	return rules.Input{
		Left: !right, Right: right, Jump: lift, Jet: lift && s.Fuel >= 1,
		Crouch: st.stance == rules.Crouching, Prone: (st.stance == rules.Prone) != (s.Stance == rules.Prone),
	}
}

// perform is pilot for a stunt, whose leg counts its ticks.
func (g *Graph) perform(l *link, leg *Leg, s *rules.Soldier) rules.Input {
	in := l.stunt.keys(*leg, s)
	*leg++
	switch {
	case s.Grounded && g.near(s.Pos, l):
		*leg = arrived
	case *leg > stuntTicks:
		*leg = lost
	}
	return in
}

// tryStunts adds a link for each stunt that lands somewhere much sooner than the best way known.
func (v *survey) tryStunts(from Spot) {
	for i := range 2 * len(stunts) {
		st, s := stunts[i/2], v.soldierAt(from)
		st.right = i%2 == 0
		v.trials++
		for tick := range Leg(stuntTicks) {
			if v.harms(s.Move(v.terrain, st.keys(tick, &s))) || s.Vel.LenSq() == 0 && st.turn == stuntTicks {
				break
			}
			if !s.Grounded {
				continue
			}
			ticks := float64(tick + 2*takeoffTicks)
			if to := v.Locate(s.Pos); to != None && v.known.cost[to] > 2*ticks {
				v.add(link{from: from, to: to, ticks: ticks, way: byStunt, stunt: st})
				v.learn(to, ticks)
				break
			}
		}
	}
}
