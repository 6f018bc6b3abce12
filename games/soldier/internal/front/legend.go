package front

import (
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
)

const cardHeight = 366

// twoCards returns the places of a page's own card and of the legend beside it.
func twoCards(s *widget.Sheet, y float64) (own, legend widget.Rect) {
	const ownWidth, legendWidth, gap = 340, 500, 16
	x := (s.W - ownWidth - legendWidth - gap) / 2
	return widget.R(x, y, ownWidth, cardHeight), widget.R(x+ownWidth+gap, y, legendWidth, cardHeight)
}

// drawLegend lists the controls of the device in use, in two columns.
func (f *Front) drawLegend(card widget.Rect) {
	s, keys := f.sheet, f.keys
	s.Plate(card, widget.Card)
	inside, note := card.Inset(22), "Aim with the mouse. A gamepad works too."
	if keys.Gamepad() {
		note = "Aim with the right stick."
	}
	s.Text("Controls", inside.X, inside.Y+10, 18, widget.Gold, paint.Left)
	s.Text(note, inside.X+inside.W, inside.Y+12, 12, widget.Dim, paint.Right)
	hints := keys.Legend()
	if f.config.Voice != nil && !keys.Gamepad() {
		hints = append(hints, controls.Hint{Keys: []string{keys.Name(controls.Talk)}, Does: "Talk to your team"})
	}
	rows := (len(hints) + 1) / 2
	pitch := (inside.H - 38) / float64(rows)
	for i, hint := range hints {
		row := widget.R(inside.X, inside.Y+38+float64(i%rows)*pitch, inside.W, pitch).Column(i/rows, 2, 28)
		var caps []widget.Phrase
		for _, key := range hint.Keys {
			caps = append(caps, widget.Key(key))
		}
		s.Box(widget.R(row.X, row.Y, row.W, 1), widget.Groove)
		s.Line(caps, row.X+row.W, row.Centre().Y, 15, paint.Right, 1)
		row.W -= s.LineWidth(caps, 15)
		s.TextIn(row, hint.Does, 14, widget.Bright, paint.Left)
	}
}
