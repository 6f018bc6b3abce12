package hud

import (
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

const feedLines, feedTicks = 6, 6 * second

type entry struct {
	line []phrase
	mine bool
	pulse
}

func (h *HUD) post(line []phrase, mine bool) {
	h.feed = append(h.feed, entry{line, mine, pulse(h.clock + feedTicks)})
	h.feed = slices.Delete(h.feed, 0, max(len(h.feed)-feedLines, 0))
}

func (h *HUD) drawFeed(s sheet) {
	const size, height = 14, 24
	h.feed = slices.DeleteFunc(h.feed, func(e entry) bool { return e.strength(h.clock, 1) == 0 })
	for i, e := range h.feed {
		opacity, width := e.strength(h.clock, 30), s.lineWidth(e.line, size)+16
		x, y := s.w-margin-width, margin+float64(i)*(height+3)
		s.box(x, y, width, height, paint.Fade(glass, opacity))
		if e.mine {
			s.box(x, y, 3, height, paint.Fade(gold, opacity))
		}
		s.line(e.line, x+8, y+height/2, size, paint.Left, opacity)
	}
}

func describeNotice(n riposte.Notice) []phrase {
	did := "left"
	switch n.Kind {
	case riposte.Joined:
		did = "joined"
	case riposte.Kicked:
		did = "was kicked"
	case riposte.TimedOut:
		did = "lost the connection"
	}
	return []phrase{{text: shorten(n.Name, longestName), color: figure.Color(n.Player)}, {text: did, color: dim}}
}

func describeKill(f *Frame, k rules.Kill) []phrase {
	if !k.ByEnemy() {
		return []phrase{name(f, k.Victim), {text: mishap(k), color: dim}}
	}
	line := []phrase{name(f, k.Killer), means(k.Cause), name(f, k.Victim)}
	if k.Head {
		line = append(line, phrase{text: "headshot", color: bright})
	}
	return line
}

func describeDeath(f *Frame, k rules.Kill) []phrase {
	if !k.ByEnemy() {
		return []phrase{{text: "You " + mishap(k), color: bright}}
	}
	return []phrase{{text: "Killed by", color: bright}, name(f, k.Killer), means(k.Cause)}
}

var grenade = figure.Gun{Art: figure.Grenade, Butt: -2, Muzzle: 2}

func means(c rules.Cause) phrase {
	if int(c) < len(figure.Guns) {
		return phrase{gun: &figure.Guns[c]}
	}
	return phrase{gun: &grenade}
}

func mishap(k rules.Kill) string {
	switch k.Cause {
	case rules.ByFall:
		return "fell off the map"
	case rules.ByTerrain:
		return "touched deadly ground"
	}
	return "blew up"
}
