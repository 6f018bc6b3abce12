package front

import (
	"strings"

	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/hud"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
)

// chat is a line that is being typed.
type chat struct {
	field    widget.Field
	teamOnly bool
}

func newChat(teamOnly bool) *chat { return &chat{widget.Field{Limit: rules.MaxChat}, teamOnly} }

func (c *chat) draw(f *Front, v *view) page {
	c.field.Type(f.keys.Typed())
	label, ink := "All", widget.Gold
	if c.teamOnly {
		label, ink = "Team", widget.Green
	}
	s := f.sheet
	box := widget.R(f.left()+widget.Margin, s.H-hud.ChatFloor+6, 640, 36)
	s.Plate(box, widget.Card)
	width := s.Text(label, box.X+10, box.Centre().Y, 14, ink, paint.Left) + 16
	c.field.Draw(s, widget.R(box.X+width, box.Y, box.W-width-14, box.H), 15, "Enter sends, Esc cancels", f.now)

	switch text := strings.TrimSpace(c.field.Text); {
	case f.keys.Pressed(controls.Back):
		return nil
	case !f.keys.Pressed(controls.Accept):
		return c
	case text == "":
		return nil
	case v == nil || v.World.Says.Send(rules.Say{Text: text, TeamOnly: c.teamOnly}) != nil:
		return c // the line is kept until it can go
	}
	return nil
}
