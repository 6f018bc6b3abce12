package scene

import (
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

func (s *Scene) showEvents(v *view) {
	for _, hit := range v.World.Hits.All() {
		s.showHit(v, hit)
	}
	for _, blast := range v.World.Blasts.All() {
		s.mixer.PlayAt(sound.Explosion, blast.Pos)
		if s.camera.sees(blast.Pos) {
			s.particles.Explosion(blast.Pos, blast.Radius())
			s.camera.jolt(5 - blast.Pos.Dist(s.camera.centre)/90)
		}
	}
	for _, kill := range v.World.Kills.All() {
		s.showKill(v, kill)
	}
	for _, taken := range v.World.Collections.All() {
		s.mixer.PlayAt(either(taken.Kind == arena.Medikit, sound.Medikit, sound.GrenadePack), taken.Pos)
		if s.camera.sees(taken.Pos) {
			s.particles.Glints(taken.Pos.Sub(geom.V2(0, 8)), 6)
		}
	}
	mine, _ := v.World.Scores.Get(v.Me)
	for _, news := range v.World.FlagNews.All() {
		s.showFlagNews(v, news, mine.Team)
	}
	s.announceRound(v, mine.Team)
}

func either(first bool, a, b sound.Cue) sound.Cue {
	if first {
		return a
	}
	return b
}

func (s *Scene) showHit(v *view, hit rules.Hit) {
	// The hit is where the shooter saw the victim, who on this screen may be elsewhere.
	at, severity := hit.Pos, float64(hit.Damage)/rules.MaxHealth
	if victim := s.actors[hit.Victim]; victim != nil {
		victim.hurt, at = s.clock, within(at, victim.state.Chest(), geom.V2(3, victim.state.Height()/2-2))
	}
	s.mixer.PlayAt(sound.Wound, at)
	switch v.Me {
	case hit.Shooter:
		s.mixer.Play(either(hit.Head, sound.HeadshotMarker, sound.HitMarker))
	case hit.Victim:
		s.camera.jolt(0.8 + 3*severity)
	}
	if !s.camera.sees(at) {
		return
	}
	spray := geom.V2(0, -1)
	if shooter := s.actors[hit.Shooter]; shooter != nil {
		spray = at.Sub(shooter.state.Pos).Unit()
	}
	s.particles.Wound(at, spray, severity)
}

// showKill throws the body. One who is still drawn alive keeps the push until they fall.
func (s *Scene) showKill(v *view, kill rules.Kill) {
	if kill.Killer == v.Me && kill.ByEnemy() {
		s.mixer.Play(sound.KillMarker)
	}
	switch a := s.actors[kill.Victim]; {
	case a == nil:
	case a.corpse != nil:
		a.corpse.ragdoll.Throw(kill.Push)
	default:
		a.push = kill.Push
	}
}

func (s *Scene) showFlagNews(v *view, news rules.FlagNews, mine rules.Team) {
	ours := news.Flag == mine
	switch news.What {
	case rules.Taken:
		s.mixer.Play(either(ours, sound.FlagLost, sound.FlagTaken))
	case rules.Dropped:
		s.mixer.Play(sound.FlagDropped)
	case rules.Returned:
		s.mixer.Play(sound.FlagReturned)
	case rules.Captured:
		s.mixer.Play(either(ours, sound.Conceded, sound.Scored))
		if base, ok := v.World.FlagOf(news.Flag.Other()); ok && s.camera.sees(base.Home) {
			s.particles.Celebration(base.Home.Sub(geom.V2(0, 12)), figure.TeamColor(base.Team))
		}
	}
}

func (s *Scene) announceRound(v *view, mine rules.Team) {
	round, was := v.World.Round.Get(), s.round
	s.round = round
	switch {
	case round.Number != was.Number:
		s.mixer.Play(sound.RoundStart)
	case round.Decided && !was.Decided:
		won := v.Spectator || round.Winner == v.Me || mine != rules.NoTeam && round.WinningTeam == mine
		s.mixer.Play(either(won, sound.RoundWon, sound.RoundLost))
		if winner := s.actors[round.Winner]; winner != nil {
			s.particles.Celebration(winner.state.Chest(), figure.Color(round.Winner, rules.NoTeam))
		}
	}
}
