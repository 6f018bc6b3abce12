package hud

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

const (
	columnWidth, rowHeight = 440, 24
	rowsInColumn           = 16
)

type standing struct {
	riposte.Player
	rules.Score
}

func standings(f *Frame) []standing {
	var all []standing
	for p := range f.Players() {
		score, _ := f.World.Scores.Get(p.ID)
		all = append(all, standing{p, score})
	}
	slices.SortFunc(all, func(a, b standing) int {
		return cmp.Or(b.Kills-a.Kills, a.Deaths-b.Deaths, cmp.Compare(a.ID, b.ID))
	})
	return all
}

func drawScoreboard(s sheet, f *Frame) {
	const header = 96
	all := standings(f)
	columns := max((len(all)+rowsInColumn-1)/rowsInColumn, 1)
	rows := (len(all) + columns - 1) / columns
	width, height := float64(columns*columnWidth), float64(header+rows*rowHeight+12)
	x, y := (s.w-width)/2, (s.h-height)/2

	s.box(x, y, width, height, paint.Fade(paint.Ink, 0.86))
	s.box(x, y, width, 2, gold)
	title, subtitle := headings(f)
	s.line(title, s.w/2, y+28, 26, paint.Centre, 1)
	s.text(subtitle, s.w/2, y+56, 13, dim, paint.Centre)
	for i, st := range all {
		left, top := x+float64(i/rows*columnWidth), y+float64(header+i%rows*rowHeight)
		if i%rows == 0 {
			for j, heading := range [...]string{"KILLS", "DEATHS", "PING"} {
				s.text(heading, left+figureX(j), top-11, 10, dim, paint.Right)
			}
		}
		drawStanding(s, f, st, i+1, left, top)
	}
}

func figureX(index int) float64 { return columnWidth - 140 + 60*float64(index) }

func headings(f *Frame) (title []phrase, subtitle string) {
	round := f.World.Round.Get()
	if !round.Decided {
		return []phrase{{text: "Round " + strconv.Itoa(round.Number), color: bright}}, shorten(f.World.Map.Get().Name, 40)
	}
	subtitle = "Next round in " + strconv.Itoa(secondsUntil(f, float64(round.Next())))
	switch round.Winner {
	case 0:
		return []phrase{{text: "A draw", color: bright}}, subtitle
	case f.Me:
		return []phrase{{text: "You win", color: gold}}, subtitle
	}
	return []phrase{name(f, round.Winner), {text: "wins", color: bright}}, subtitle
}

func drawStanding(s sheet, f *Frame, st standing, rank int, x, top float64) {
	if st.ID == f.Me {
		s.box(x+8, top, columnWidth-16, rowHeight, groove)
	}
	y, who, ping := top+rowHeight/2, name(f, st.ID), strconv.Itoa(int(st.Ping.Milliseconds()))
	if st.Bot {
		ping = "bot"
	}
	s.text(strconv.Itoa(rank), x+36, y, 13, dim, paint.Right)
	const room = 220 // a name of wide letters is shrunk to fit
	s.text(who.text, x+44, y, 15*min(room/s.widthOf(who, 15), 1), who.color, paint.Left)
	s.text(strconv.Itoa(st.Kills), x+figureX(0), y, 15, bright, paint.Right)
	s.text(strconv.Itoa(st.Deaths), x+figureX(1), y, 15, dim, paint.Right)
	s.text(ping, x+figureX(2), y, 13, dim, paint.Right)
}
