package rules

import (
	"fmt"
	"strings"
)

// Mode is what a round is played for.
type Mode uint8

// The modes.
const (
	Deathmatch Mode = iota
	TeamMatch
	CaptureTheFlag
)

var modes = [...]struct {
	name, short, title string
	scoreLimit         int
}{
	Deathmatch:     {"deathmatch", "dm", "Deathmatch", 30},
	TeamMatch:      {"team", "tdm", "Team match", 60},
	CaptureTheFlag: {"ctf", "flag", "Capture the flag", 10},
}

// ParseMode finds a mode by its name or title, in any letter case.
func ParseMode(name string) (Mode, error) {
	plain := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	for i, m := range modes {
		for _, known := range [...]string{m.name, m.short, m.title} {
			if strings.EqualFold(plain(name), plain(known)) {
				return Mode(i), nil
			}
		}
	}
	return 0, fmt.Errorf("there is no mode %q: choose deathmatch, team or ctf", name)
}

// String is the mode's name in settings.
func (m Mode) String() string { return modes[m].name }

// Title is the mode's name on a screen.
func (m Mode) Title() string { return modes[m].title }

// Teams reports whether red plays blue.
func (m Mode) Teams() bool { return m != Deathmatch }
