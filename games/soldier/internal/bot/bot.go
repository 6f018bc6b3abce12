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

// Player plays any number of seats. All that it keeps is its survey of the last map, which they share; what each seat
// remembers is in the world. The zero value is ready, and it is safe for concurrent use.
type Player struct {
	// Skill is that of every seat. Set it before play.
	Skill Skill

	mu     sync.Mutex
	digest [32]byte
	graph  *nav.Graph
}

// Study surveys a map ahead of play, which would otherwise pause for it.
func (p *Player) Study(m *arena.Map) *nav.Graph {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.graph == nil || p.digest != m.Digest {
		p.digest, p.graph = m.Digest, nav.New(m)
	}
	return p.graph
}

// turn is one bot during one tick.
type turn struct {
	*rules.Mind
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
		Mind: w.Minds.Of(v.Me), world: w, terrain: w.Map.Get(), graph: p.Study(w.Map.Get()),
		random: v.Rand(), me: v.Me, self: self, now: v.Tick,
	}
	if t.Life != self.Life {
		favourite := rules.WeaponID(t.random.IntN(len(rules.Weapons)))
		*t.Mind = rules.Mind{Life: self.Life, Favourite: favourite, Goal: nav.None, Last: rules.Input{Aim: self.Aim}}
	} else if t.Tick == t.now { // a client may draw several frames in a tick
		in := t.Last
		in.Throw, in.Reload, in.Choose = false, false, 0
		return in
	}
	enemy, seen := t.watch()
	in := t.move(enemy, seen)
	if seen {
		t.attack(&in, enemy)
	} else {
		t.standBy(&in)
	}
	t.Tick, t.Last = t.now, in
	return in
}

// after returns a tick from lo to hi ticks ahead.
func (t *turn) after(lo, hi int) riposte.Tick { return t.now + riposte.Tick(lo+t.random.IntN(hi-lo+1)) }

// oneIn is true once in n times.
func (t *turn) oneIn(n int) bool { return t.random.IntN(n) == 0 }
