// Package bot plays Soldier Fight. On the authority a bot knows roughly where its enemies are, as a person learns to;
// on a client it roams until it sees or hears one. Either shoots only at what it can see, after a moment's reaction and
// with an unsteady hand.
package bot

import (
	"math/rand/v2"
	"sync"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// maxAtlases is how many maps' surveys are kept. Past it, the oldest is made again when its map comes round.
const maxAtlases = 64

// Player plays any number of seats. All that it keeps is its surveys of maps, which they share; what each seat
// remembers is in the world. The zero value is ready, and it is safe for concurrent use.
type Player struct {
	// Skill is that of every seat that has not played before. Set it before play.
	Skill Skill

	mu      sync.Mutex
	studied []study
}

type study struct {
	digest [32]byte
	atlas  *nav.Atlas
}

// Study surveys a map ahead of play, which would otherwise pause for it.
func (p *Player) Study(m *arena.Map) { p.atlas(m).Complete() }

func (p *Player) atlas(m *arena.Map) *nav.Atlas {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.studied {
		if p.studied[i].digest == m.Digest {
			return p.studied[i].atlas
		}
	}
	atlas := nav.NewAtlas(m)
	p.studied = append(p.studied[max(0, len(p.studied)+1-maxAtlases):], study{m.Digest, atlas})
	return atlas
}

// turn is one bot during one tick.
type turn struct {
	*rules.Mind
	*skillLevel
	world   *rules.World
	terrain *arena.Map
	graph   *nav.Graph
	random  *rand.Rand
	me      riposte.PlayerID
	self    rules.Soldier
	now     riposte.Tick
}

// Play decides a seat's input. It is a [riposte.Game]'s Bot.
func (p *Player) Play(v *riposte.View[rules.World]) rules.Input {
	w := v.World
	self, _ := w.Soldiers.Get(v.Me)
	if !self.Alive() || !w.IsOpen() || w.Round.Get().Frozen(v.Tick) {
		return rules.Input{Aim: self.Aim}
	}
	t := turn{
		Mind: w.Minds.Of(v.Me), world: w, terrain: w.Map.Get(),
		graph: p.atlas(w.Map.Get()).For(&self), random: v.Rand(), me: v.Me, self: self, now: v.Tick,
	}
	if t.Life == self.Life && t.Tick == t.now { // a client may draw several frames in a tick
		return held(t.Last)
	}
	if t.Tick == 0 {
		t.Skill = int8(p.Skill)
	}
	t.wake()
	enemy, seen := t.watch()
	in := t.move(enemy, seen)
	if seen {
		t.attack(&in, enemy)
	} else {
		t.standBy(&in)
	}
	t.equip(&in)
	t.Tick, t.Last = t.now, in
	return in
}

// wake forgets what a new life, a new map or a flag has made stale.
func (t *turn) wake() {
	t.skillLevel = Skill(t.Skill).skillLevel()
	// A mind may have come from another host, in a checkpoint.
	if t.Life != t.self.Life || t.Tick == 0 || t.Survey == t.graph.ID() && !t.onTheMap() {
		*t.Mind = rules.Mind{Life: t.self.Life, Skill: t.Skill, Last: rules.Input{Aim: t.self.Aim}}
		t.Favourite = rules.Loadout{Primary: rules.WeaponID(t.random.IntN(int(rules.Primaries))), Knife: t.oneIn(3)}
	}
	if t.Tick == 0 || t.Survey != t.graph.ID() || t.Laden != t.self.Carrying {
		t.Survey, t.Laden = t.graph.ID(), t.self.Carrying
		t.Goal, t.Flank, t.Rethink, t.Landed = nav.None, t.chooseFlank(), 0, 0
	}
}

// onTheMap reports whether the graph has the spots and the flight that the bot has in mind.
func (t *turn) onTheMap() bool {
	return t.graph.Has(t.Goal) && t.graph.Has(t.Flank) && (t.now >= t.Landed || t.graph.HasLink(t.Link))
}

func held(in rules.Input) rules.Input {
	return rules.Input{
		Left: in.Left, Right: in.Right, Jump: in.Jump, Crouch: in.Crouch, Jet: in.Jet, Fire: in.Fire, Aim: in.Aim,
	}
}

func (t *turn) isEnemy(id riposte.PlayerID, s *rules.Soldier) bool {
	return id != t.me && s.Alive() && t.self.Team.Opposes(s.Team)
}

// after returns a tick from lo to hi ticks ahead.
func (t *turn) after(lo, hi int) riposte.Tick { return t.now + riposte.Tick(lo+t.random.IntN(hi-lo+1)) }

// oneIn is true once in n times.
func (t *turn) oneIn(n int) bool { return t.random.IntN(n) == 0 }
