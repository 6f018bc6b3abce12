package riposte

import (
	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
)

// Tick counts the steps of a match. The first is 1, so zero can mean never.
type Tick int64

// ID names a row of a [Table]. No other row of the match has had it or will. Zero names nothing.
type ID uint64

// PlayerID names a player. The authority assigns it, from 1 up, and a seat's next player gets a different one.
// Zero is nobody, or the authority itself.
type PlayerID uint32

const seatMask = 1<<replica.SeatBits - 1

// Seat returns the player's place, from 0 to below Game.MaxPlayers, to pick a colour or index an array with.
// It is -1 for nobody. Spectators, who may send commands too, have the Game.MaxSpectators places after those.
func (id PlayerID) Seat() int { return int(id&seatMask) - 1 }

// Lag is how a client drew the rest of the world: how far behind their own player and, if they extrapolate, how far it
// was then moved on. Keep it in a projectile, described with [Delay], and the projectile can meet its targets where its
// shooter saw them.
type Lag int32

func lagOf(behind, ahead Lag) Lag { return behind | ahead<<input.LagBits }
func (l Lag) behind() Lag         { return l & input.MaxLag }
func (l Lag) ahead() Lag          { return l >> input.LagBits & input.MaxLag }

// Ticks returns how far behind the others were drawn, before any extrapolation.
func (l Lag) Ticks() float64 { return float64(l.behind()) / input.LagUnit }

// Earlier returns the lag at which SeenBy gives the screen of one tick before. With both, a shot can be swept against
// its target's motion during the tick.
func (l Lag) Earlier() Lag { return lagOf(min(l.behind()+input.LagUnit, input.MaxLag), l.ahead()) }
