package bot

import (
	"fmt"
	"strings"
)

// Skill is how well bots play.
type Skill int8

// The skills. The zero value is Normal.
const (
	Easy Skill = iota - 1
	Normal
	Hard
)

// skillLevel is what a skill amounts to. No bot moves or fires faster than a person, or sees through walls.
type skillLevel struct {
	reaction int     // ticks from seeing an enemy to shooting, and up to as many again
	aimError float64 // radians, either way; twice that at first sight
	turnRate float64 // radians a tick
	uptake   float64 // the share of a target's change of course that it takes in each tick
	lobOdds  int     // it throws a grenade once in this many ticks in which it could
	nimble   bool    // it dodges with rolls, flips and jets, and runs from grenades
}

func (s Skill) skillLevel() *skillLevel { return &talents[s-Easy] }

var talents = [...]skillLevel{
	{reaction: 32, aimError: 0.2, turnRate: 0.08, uptake: 0.02, lobOdds: 500},
	{reaction: 16, aimError: 0.1, turnRate: 0.16, uptake: 0.1, lobOdds: 150, nimble: true},
	{reaction: 10, aimError: 0.035, turnRate: 0.3, uptake: 0.3, lobOdds: 100, nimble: true},
}

func (s Skill) String() string { return [...]string{"easy", "normal", "hard"}[s-Easy] }

// MarshalText returns the skill's name.
func (s Skill) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a skill's name, in any letter case.
func (s *Skill) UnmarshalText(text []byte) error {
	for skill := Easy; skill <= Hard; skill++ {
		if strings.EqualFold(strings.TrimSpace(string(text)), skill.String()) {
			*s = skill
			return nil
		}
	}
	return fmt.Errorf("unknown skill %.40q: use easy, normal or hard", text)
}
