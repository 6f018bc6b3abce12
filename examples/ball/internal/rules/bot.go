package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// bot gets round behind the ball, and kicks it toward the goal with an unsteady foot.
func bot(v *riposte.View[World]) (in Input) {
	me, _ := v.World.Players.Get(v.Me)
	sway := geom.Sin(float64(v.Tick)/50 + float64(v.Me))
	goal := geom.V2(forward(v.Me)*HalfLength, 2*HalfGoal*sway)
	for _, ball := range v.World.Balls.All() {
		shot, toBall := goal.Sub(ball.Pos).Unit(), ball.Pos.Sub(me.Pos).Unit()
		lined := toBall.Dot(shot)
		target := ball.Pos.Sub(shot.Scale(geom.Mul(1-lined, 2*Reach)))
		if lined < 0 { // the ball is in the way
			target = target.Add(shot.Perp().Scale(geom.Clamp(8*toBall.Cross(shot), -1, 1) * Reach))
		}
		cornered := me.Vel.Len() > 0 && ball.Vel == geom.Vec2{} && v.Tick%120 < 10
		in = Input{Move: target.Sub(me.Pos).Unit(), Kick: lined > 0.7 || cornered}
		if ball.Pos.Len() > geom.V2(HalfLength, HalfWidth).Len()-Reach && v.Tick%240 < 120 {
			in = Input{Move: me.Pos.Scale(-1).Unit()} // pushing would pin it in its corner for ever
		}
	}
	return in
}
