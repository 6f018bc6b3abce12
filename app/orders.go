package app

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/riposte-net/riposte"
)

const (
	maxOrderBytes = 512
	// banPoll is how soon an edit of the ban file takes effect.
	banPoll = 500 * time.Millisecond
)

// An action is given the rest of an order's line, and returns its answer.
type action func(ctx context.Context, args string) (string, error)

// An order is what the host can type while a server runs.
type order struct {
	name, args, help string
	run              action
}

func (s scope[W, I]) orders() []order {
	all := []order{
		{"players", "", "List who is here, with their numbers.", s.each((*match[W, I]).listPlayers)},
		{"kick", "WHO [REASON]", "Take a player's seat. WHO is a number or a name.", s.about((*match[W, I]).kick)},
		{"ban", "WHO [REASON]", "Kick a player, and keep out their key and address.", s.about((*match[W, I]).ban)},
		{"bans", "", "List the bans, with their numbers.", s.listBans},
		{"unban", "NUMBER", "Lift a ban.", s.unban},
		{"bots", "N", "Keep this many bots, while there are seats for them.", s.setBots},
		{"help", "", "List these orders.", s.listOrders},
	}
	if s.hall != nil {
		all = append(all, order{"matches", "", "List the open matches, with their numbers.", s.listMatches},
			order{"in", "MATCH ORDER", "Give an order to one match, and not to all.", s.obeyIn})
	}
	if !s.plays {
		all = append(all, order{"drain", "", "Take no new players, and stop when the rounds are over.", s.orderDrain})
	}
	for _, own := range s.Orders {
		run := func(m *match[W, I], ctx context.Context, args string) (_ string, err error) {
			stopped := m.host.Do(ctx, func(a *riposte.Authority[W, I]) { err = own.Run(a.World(), a.Tick(), args) })
			return "", cmp.Or(stopped, err)
		}
		all = append(all, order{own.Name, own.Args, own.Help, s.each(run)})
	}
	return all
}

func (s *server[W, I]) obeyIn(ctx context.Context, args string) (string, error) {
	number, line := firstWord(args)
	in, err := s.scopeOf(number)
	if err != nil {
		return "", err
	}
	return in.obey(ctx, cmp.Or(line, "in"))
}

func (s *server[W, I]) orderDrain(context.Context, string) (string, error) {
	s.drain()
	return "", nil
}

// moderate obeys the host's orders and follows the ban file, until ctx ends.
func (s *server[W, I]) moderate(ctx context.Context) {
	lines, all := make(chan string), scope[W, I]{server: s}
	if s.hall == nil {
		all.only = s.first
	}
	if s.Stdin != nil {
		go readLines(ctx, s.Stdin, lines) // not waited for, since a read cannot be interrupted
	}
	poll, followBans := time.NewTicker(banPoll), s.followBans(ctx)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
			followBans()
		case line := <-lines:
			if answer, err := all.obey(ctx, line); err != nil {
				s.note("%v", err)
			} else if answer != "" {
				s.say("%s", answer)
			}
		}
	}
}

// readLines cuts a line that is too long just past the limit, so that it can be refused.
func readLines(ctx context.Context, from io.Reader, lines chan<- string) {
	for r := bufio.NewReaderSize(from, maxOrderBytes+1); ; {
		start, more, err := r.ReadLine()
		line := string(start)
		for more && err == nil {
			_, more, err = r.ReadLine()
		}
		if err != nil {
			return
		}
		select {
		case lines <- line:
		case <-ctx.Done():
			return
		}
	}
}

func (s scope[W, I]) obey(ctx context.Context, line string) (string, error) {
	if len(line) > maxOrderBytes {
		return "", fmt.Errorf("an order has at most %d bytes", maxOrderBytes)
	}
	name, args := firstWord(strings.ToValidUTF8(line, ""))
	if name == "" {
		return "", nil
	}
	for _, o := range s.orders() {
		if !strings.EqualFold(o.name, name) {
			continue
		}
		if (args == "") != (o.args == "") {
			return "", fmt.Errorf("usage: %s %s", o.name, o.args)
		}
		return o.run(ctx, args)
	}
	return "", fmt.Errorf("unknown order %.40q: type help", name)
}

// firstWord splits off a word, or a phrase in quotes.
func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		word, _ = strconv.Unquote(quoted)
		return word, strings.TrimSpace(text[len(quoted):])
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (s scope[W, I]) listOrders(context.Context, string) (string, error) {
	var rows []string
	for _, o := range s.orders() {
		rows = append(rows, o.name+" "+o.args+"\t"+o.help)
	}
	return columns(rows), nil
}

// columns lines up rows whose cells are separated by tabs.
func columns(rows []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, strings.Join(rows, "\n"))
	_ = table.Flush()
	return text.String()
}
