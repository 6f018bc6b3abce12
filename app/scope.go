package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riposte-net/riposte/play"
)

// A scope is the matches that an order concerns: all of them, or the one that "in" names.
type scope[W, I any] struct {
	*server[W, I]
	only *match[W, I] // or nil
}

func (s *server[W, I]) scopeOf(number string) (scope[W, I], error) {
	for _, m := range s.matches() {
		if strconv.Itoa(m.number) == number {
			return scope[W, I]{s, m}, nil
		}
	}
	return scope[W, I]{}, fmt.Errorf("no match %.40q is open: type matches", number)
}

// A matchOrder is an order as one match obeys it.
type matchOrder[W, I any] func(m *match[W, I], ctx context.Context, args string) (string, error)

// each gives an order to every match, and says which of them each answer is from.
func (s scope[W, I]) each(obey matchOrder[W, I]) action {
	return func(ctx context.Context, args string) (string, error) {
		if s.only != nil {
			return obey(s.only, ctx, args)
		}
		matches, answers := s.matches(), []string(nil)
		for _, m := range matches {
			switch answer, err := obey(m, ctx, args); {
			case errors.Is(err, play.ErrStopped):
			case err != nil:
				answers = append(answers, fmt.Sprintf("Match %d: %v", m.number, err))
			case strings.Contains(answer, "\n"):
				answers = append(answers, fmt.Sprintf("Match %d:\n%s", m.number, answer))
			case answer != "":
				answers = append(answers, fmt.Sprintf("Match %d: %s", m.number, answer))
			}
		}
		if len(matches) == 0 {
			return "No match is open.", nil
		}
		return strings.Join(answers, "\n"), nil
	}
}

// about gives an order that begins with WHO to the one match that has such a player.
func (s scope[W, I]) about(obey matchOrder[W, I]) action {
	return func(ctx context.Context, args string) (string, error) {
		if s.only != nil {
			return obey(s.only, ctx, args)
		}
		who, _ := firstWord(args)
		found := slices.DeleteFunc(s.matches(), func(m *match[W, I]) bool {
			guests, _ := m.guests(ctx) // a match that has ended has none
			return !slices.ContainsFunc(guests, func(g guest) bool { return g.numbered(who) || g.named(who) })
		})
		switch len(found) {
		case 0:
			return "", errNobody(who)
		case 1:
			return obey(found[0], ctx, args)
		}
		return "", fmt.Errorf("%d matches have a player %.40q: type players, and begin with in MATCH", len(found), who)
	}
}

// setBots also sets the bots of later matches, unless the order is for one.
func (s scope[W, I]) setBots(ctx context.Context, number string) (string, error) {
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n > s.seats() {
		return "", fmt.Errorf("the bots must number from 0 to %d, not %.40q", s.seats(), number)
	}
	if s.only == nil {
		s.bots.Store(int64(n))
	}
	return s.each(func(m *match[W, I], ctx context.Context, _ string) (string, error) {
		return fmt.Sprintf("Keeping %d bots.", n), m.keepBots(ctx, n)
	})(ctx, "")
}

func (s *server[W, I]) listMatches(context.Context, string) (string, error) {
	rows := []string{"number\tpeople\tcode"}
	for _, m := range s.matches() {
		code := "-"
		if m.listed != nil {
			code = m.listed.Invitation().Match
		}
		rows = append(rows, fmt.Sprintf("%d\t%d\t%s", m.number, m.present.Load(), code))
	}
	if len(rows) == 1 {
		return "No match is open.", nil
	}
	return columns(rows), nil
}
