package widget

import (
	"time"
	"unicode/utf8"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// Field is a line of text that is being typed.
type Field struct {
	Text string
	// Limit is the most bytes that it takes.
	Limit int
}

// Type adds what is printable and fits. A '\b' takes a character away.
func (f *Field) Type(typed string) {
	for _, r := range typed {
		switch {
		case r == '\b':
			_, size := utf8.DecodeLastRuneInString(f.Text)
			f.Text = f.Text[:len(f.Text)-size]
		case (r == ' ' || riposte.Printable(string(r), utf8.UTFMax) != "") && len(f.Text)+utf8.RuneLen(r) <= f.Limit:
			f.Text += string(r)
		}
	}
}

// Draw draws the text and a blinking caret, or a prompt while there is no text.
func (f *Field) Draw(s *Sheet, r Rect, size float64, prompt string, now time.Time) {
	y, width := r.Centre().Y, 0.0
	if f.Text == "" {
		s.TextIn(R(r.X+4, r.Y, r.W-4, r.H), prompt, size, paint.Fade(Dim, 0.6), paint.Left)
	} else {
		width = s.Text(f.Text, r.X, y, s.Shrunk(f.Text, size, r.W, Bright), Bright, paint.Left)
	}
	if now.UnixMilli()%1000 < 600 {
		s.Box(R(r.X+width, y-size*0.6, 2, size*1.2), Gold)
	}
}
