package hud

import (
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
)

const (
	chatLines, chatTicks = 7, 12 * second
	chatColumns          = 44
	// ChatFloor is how far above the bottom of the sheet the lines of chat end.
	ChatFloor = 136
)

func (h *HUD) hear(f *Frame, said rules.Line) {
	var line []widget.Phrase
	ink := widget.Bright
	switch {
	case said.Refused:
		said.Text, ink = "Not sent: wait a moment between lines.", widget.Red
	case said.From == 0:
		ink = widget.Gold
	default:
		who := name(f, said.From)
		if said.TeamOnly {
			line, ink = append(line, widget.Words("team", widget.Dim)), widget.Green
		}
		who.Text += ":"
		line = append(line, who)
	}
	for _, text := range widget.Wrap(said.Text, chatColumns) {
		h.chat, line = append(h.chat, entry{line: append(line, widget.Words(text, ink)), pulse: h.lasting(chatTicks)}), nil
	}
	h.chat = keepLast(h.chat, chatLines)
}

func (h *HUD) drawChat(s *widget.Sheet, f *Frame) {
	const size, pitch = 13, 27
	floor := s.H - max(ChatFloor, f.Bottom+6)
	for i, e := range h.chat {
		opacity := e.strength(h.clock, second)
		if f.Chatting {
			opacity = 1
		}
		if opacity > 0 {
			s.Pill(e.line, f.Left+margin, floor-(float64(len(h.chat)-i)-0.5)*pitch, size, paint.Left, opacity)
		}
	}
}

// Chat returns the lines of chat that are kept, as they are drawn.
func (h *HUD) Chat() (lines []string) {
	for _, e := range h.chat {
		text := e.line[0].Text
		for _, p := range e.line[1:] {
			text += " " + p.Text
		}
		lines = append(lines, text)
	}
	return lines
}
