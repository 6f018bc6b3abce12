package rules

import (
	"embed"
	"io/fs"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

//go:embed world.go rules.go
var source embed.FS

// Game is Ball.
var Game = &riposte.Game[World, Input]{
	Name: "ball", Source: []fs.FS{source}, MaxPlayers: 8, MaxSpectators: 8,
	Configure: configure, Join: lineUp, Predict: predict, Advance: advance, Step: step, Bot: bot,
}

// Speeds are in units a tick.
const (
	runSpeed, kickSpeed, maxSpeed = 3, 9, 16
	grip                          = 0.15 // the share of a change of course that a player makes in a tick
	roll                          = 0.985
)

// The ball is drawn at the player's own moment, so the others are extrapolated to it. Drawn in the past, they would
// seem to kick it from afar.
func configure(w *World) {
	w.Balls.Share()
	w.Players.Extrapolate(run)
}

func run(p *Body, ticks float64) {
	const x, y = HalfLength - PlayerRadius, HalfWidth - PlayerRadius
	to := p.Pos.Add(p.Vel.Scale(ticks))
	p.Pos = geom.V2(geom.Clamp(to.X, -x, x), geom.Clamp(to.Y, -y, y))
}

// predict is what one player does, to themselves and to the ball. Another's touch reaches a client as a correction.
func predict(p *riposte.Prediction[World], in Input) {
	me := p.World.Players.Edit(p.Player)
	me.Vel = me.Vel.Lerp(in.Move.Unit().Scale(runSpeed), grip)
	run(me, 1)
	for id, ball := range p.World.Balls.All() {
		gap, away := ball.Pos.Dist(me.Pos), ball.Pos.Sub(me.Pos).Unit()
		switch closing := me.Vel.Sub(ball.Vel).Dot(away); {
		case in.Kick && gap < Reach && ball.Vel.Dot(away) < kickSpeed/2:
			p.World.Balls.Edit(id).Vel = away.Scale(kickSpeed)
			p.World.Thuds.Emit(Thud{ball.Pos})
		case gap < PlayerRadius+BallRadius && closing > 0:
			pushed := ball.Vel.Add(away.Scale(geom.Mul(closing, 1.3)))
			p.World.Balls.Edit(id).Vel = pushed.Unit().Scale(min(pushed.Len(), kickSpeed))
		}
	}
}

// advance is what the ball does by itself. Every client runs it ahead, as it does its own player's predict.
func advance(p *riposte.Prediction[World]) {
	for id := range p.World.Balls.All() {
		ball := p.World.Balls.Edit(id)
		ball.Vel = ball.Vel.Scale(roll)
		if ball.Vel.Len() < 0.05 { // any slower, and rounding would undo the drag
			ball.Vel = geom.Vec2{}
		}
		ball.Pos = ball.Pos.Add(ball.Vel)
		bounced := bounce(&ball.Pos.Y, &ball.Vel.Y, HalfWidth-BallRadius)
		switch {
		case math.Abs(ball.Pos.X) > HalfLength+BallRadius: // it lies in the net until the authority gives the goal
			ball.Vel = geom.Vec2{}
		case math.Abs(ball.Pos.Y) > HalfGoal:
			bounced = bounce(&ball.Pos.X, &ball.Vel.X, HalfLength-BallRadius) || bounced
		}
		if bounced {
			p.World.Thuds.Emit(Thud{ball.Pos})
		}
	}
}

func bounce(pos, vel *float64, wall float64) bool {
	if math.Abs(*pos) <= wall || *pos**vel <= 0 {
		return false
	}
	*pos, *vel = math.Copysign(wall, *pos), -*vel
	return true
}

// step gives the goals. They are not predicted, so the score never has to be taken back.
func step(s *riposte.Sim[World, Input]) {
	w := s.World
	if w.Balls.Len() == 0 {
		w.Balls.Spawn(Body{})
	}
	for id, ball := range w.Balls.All() {
		if math.Abs(ball.Pos.X) <= HalfLength+BallRadius {
			continue
		}
		scorer := 0
		if ball.Pos.X < 0 {
			scorer = 1
		}
		w.Score.Edit().Goals[scorer]++
		*w.Balls.Edit(id) = Body{Kickoffs: ball.Kickoffs + 1}
		for player := range s.Players() {
			lineUp(s, player.ID)
		}
	}
}

func lineUp(s *riposte.Sim[World, Input], id riposte.PlayerID) {
	me := s.World.Players.Edit(id)
	across := float64(s.Rand().IntN(HalfWidth) - HalfWidth/2)
	*me = Body{Pos: geom.V2(-forward(id)*HalfLength/2, across), Kickoffs: me.Kickoffs + 1}
}
