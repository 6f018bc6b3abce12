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
