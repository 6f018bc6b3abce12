// Package practice lends the rules of Swords to programs that measure them, such as the pose benchmark.
package practice

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
)

// World is the state of a match.
type World = rules.World

// Input is empty: a player is tracked through World.Poses.
type Input = rules.Input

// Game returns the rules, without a bot.
func Game() *riposte.Game[World, Input] { return rules.Game() }

// Setup opens a match in which nobody is hurt, or moved after they join.
func Setup(w *World) error { return w.Open(rules.Settings{}) }
