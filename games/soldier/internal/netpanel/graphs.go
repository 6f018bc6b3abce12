package netpanel

import (
	"image/color"
	"slices"
	"strconv"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
)

const graphHeight, graphGap = 54, 8

func (h *history) draw(s *widget.Sheet, x, y, w float64) {
	top, bottom := widget.R(x, y, w, graphHeight), widget.R(x, y+graphHeight+graphGap, w, graphHeight)
	traffic := decimal(h.down.lastSecond(), 1) + " / " + decimal(h.up.lastSecond(), 1)
	graph(s, top.Column(0, 2, graphGap), "Ping", decimal(h.ping.last(), 0)+" ms", &h.ping, 200, widget.Gold)
	graph(s, top.Column(1, 2, graphGap), "Loss", decimal(h.loss.last(), 0)+"%", &h.loss, 15, widget.Red)
	graph(s, bottom.Column(0, 2, graphGap), "kB/s in/out", traffic, &h.down, 8, widget.Blue)
	graph(s, bottom.Column(1, 2, graphGap), "Corrections", decimal(h.corrections.lastSecond(), 0)+"/s",
		&h.corrections, 12, widget.Green)
}

// graph has room for values up to usual, and makes more when it needs to.
func graph(s *widget.Sheet, r widget.Rect, title, figure string, values *series, usual float64, c color.NRGBA) {
	width := s.Text(figure, r.X+r.W, r.Y+8, 12, c, paint.Right)
	s.TextIn(widget.R(r.X, r.Y, r.W-width, 16), title, 11, widget.Dim, paint.Left)
	plot := widget.R(r.X, r.Y+18, r.W, r.H-18)
	s.Box(plot, paint.Fade(c, 0.1))
	most := max(usual, slices.Max(values[:]))
	for i, v := range values {
		bar := plot.Column(i, samples, 0)
		bar.H = max(plot.H*v/most, 1)
		bar.Y += plot.H - bar.H
		s.Box(bar, paint.Fade(c, 0.8))
	}
}

func decimal(v float64, places int) string { return strconv.FormatFloat(v, 'f', places, 64) }
