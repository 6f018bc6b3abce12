package bot

import (
	"fmt"
	"strings"
	"time"
)

// Skill is how well a bot fences. The zero value is Normal.
type Skill uint8

// The skills.
const (
	Normal Skill = iota
	Easy
	Hard
)

type skillLevel struct {
	name           string
	reaction       time.Duration // to a blade that changes its line
	misread        float64       // the chance of then guarding the wrong one
	windUp         time.Duration // the least time for which it shows a cut before making it
	attackInterval time.Duration // the mean wait between attacks
	cutRate        float64       // of its blade, in radians a second
}

var talents = [...]skillLevel{
	Easy:   {"easy", 550 * time.Millisecond, 0.45, 900 * time.Millisecond, 2500 * time.Millisecond, 6},
	Normal: {"normal", 350 * time.Millisecond, 0.25, 600 * time.Millisecond, 1500 * time.Millisecond, 8},
	Hard:   {"hard", 220 * time.Millisecond, 0.1, 350 * time.Millisecond, 800 * time.Millisecond, 10},
}

// UnmarshalText reads easy, normal or hard, in any letter case.
func (s *Skill) UnmarshalText(text []byte) error {
	for skill, t := range talents {
		if strings.EqualFold(t.name, string(text)) {
			*s = Skill(skill)
			return nil
		}
	}
	return fmt.Errorf("there is no skill %q: use easy, normal or hard", text)
}
