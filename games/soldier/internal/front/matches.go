package front

import (
	"context"
	"time"

	"github.com/riposte-net/riposte/lobby"
)

const (
	matchesPerPage  = 7
	refreshInterval = 3 * time.Second
)

// matches is one page of a lobby's list, which it keeps fresh without holding up a frame.
type matches struct {
	filter lobby.Filter
	before []string // the cursor of each earlier page

	page   lobby.Page
	err    error
	loaded bool

	asked  time.Time
	answer chan answer // nil unless a request is out
}

type answer struct {
	page lobby.Page
	err  error
}

// poll takes the lobby's answer if it has come, and asks again when that is due.
func (m *matches) poll(from Lobby, now time.Time) {
	select {
	case a := <-m.answer:
		m.page, m.err, m.loaded, m.answer = a.page, a.err, true, nil
	default:
	}
	if m.answer != nil || now.Sub(m.asked) < refreshInterval {
		return
	}
	filter, reply := m.filter, make(chan answer, 1)
	filter.Limit, m.answer, m.asked = matchesPerPage, reply, now
	go func() {
		page, err := from.List(context.Background(), filter)
		page.Matches = page.Matches[:min(len(page.Matches), matchesPerPage)]
		reply <- answer{page, err}
	}()
}

// narrow returns to the first page if the filter has changed.
func (m *matches) narrow(filter lobby.Filter) {
	filter.After = m.filter.After
	if filter != m.filter {
		filter.After = ""
		*m = matches{filter: filter}
	}
}

func (m *matches) next() { m.turn(m.page.Next, append(m.before, m.filter.After)) }

func (m *matches) previous() {
	last := len(m.before) - 1
	m.turn(m.before[last], m.before[:last])
}

func (m *matches) turn(after string, before []string) {
	*m = matches{filter: m.filter, before: before}
	m.filter.After = after
}
