// Package rules is Swords as Riposte runs it: the world, and what a tick does.
//
// Nothing is predicted. Players move themselves, package vr judges their poses, and the rules sweep the blades through
// the poses that passed. Lengths are in metres, with y up from the floor and -z forward.
package rules

import (
	"embed"
	"io/fs"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/voice"
	"github.com/riposte-net/riposte/vr"
)

//go:embed *.go
var source embed.FS

const (
	// TickRate is the number of ticks in a second.
	TickRate = 90
	// MaxPlayers is the most that a match holds.
	MaxPlayers = 8
	// MaxSpectators is how many may watch besides.
	MaxSpectators = 4
	// VoiceRange is how far speech carries.
	VoiceRange = 8.0
)

// World is the whole state of a match. Until the host calls [World.Open], it is a practice.
type World struct {
	Poses vr.Poses
	Voice voice.Chat

	Round    riposte.Value[Round]
	Fighters riposte.PerPlayer[Fighter]

	Hits    riposte.Events[Hit]
	Parries riposte.Events[Parry]
	Fouls   riposte.Events[Foul]

	// The rest stays on the authority.

	Swings riposte.PerPlayer[Swing] `bridge:"-"`
	Minds  riposte.Memory[Mind]     `bridge:"-"`
}

// Input is empty, since all that a player does is in their poses.
type Input struct{}

// Describe lists the fields for Riposte.
func (*Input) Describe(*riposte.Fields) {}

type sim = riposte.Sim[World, Input]

// Game returns the rules, without a bot.
func Game() *riposte.Game[World, Input] {
	return &riposte.Game[World, Input]{
		Name:          "swords",
		Source:        []fs.FS{source},
		TickRate:      TickRate,
		SnapshotRate:  15,
		InputRate:     15,
		MaxPlayers:    MaxPlayers,
		MaxSpectators: MaxSpectators,
		Configure:     configure,
		Step:          step,
		Join:          join,
		Leave:         leave,
	}
}

func configure(w *World) {
	w.Poses.Configure(vr.Config{Clearance: Clearance})
	w.Voice.Configure(voice.Config{Audience: w.inEarshot})
}

// inEarshot appends the players who are near a speaker. Spectators are nowhere, so they neither speak nor hear.
func (w *World) inEarshot(listeners []riposte.PlayerID, speaker riposte.PlayerID) []riposte.PlayerID {
	mouth, placed := w.Poses.Judged(speaker)
	for id := range w.Fighters.All() {
		if ear, ok := w.Poses.Judged(id); placed && ok && ear.Head.Pos.Dist(mouth.Head.Pos) <= VoiceRange {
			listeners = append(listeners, id)
		}
	}
	return listeners
}

func step(s *sim) {
	s.World.Poses.Step(s)
	fence(s)
	penalise(s)
	referee(s)
}
