package riposte

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/transport"
)

// Visitor is who is behind a connection.
type Visitor struct {
	// Key is proved, and stays the same from visit to visit unless the player discards it.
	Key  transport.PublicKey
	Addr transport.Addr
	// Name is what they asked to be called, cut to 32 bytes of printable text.
	Name      string
	Spectator bool
	// Ticket is their ClientConfig.Ticket, which Admit must check if it matters.
	Ticket string
	// Returning is set if a seat is kept for them. They were admitted before, if perhaps by an earlier host.
	Returning bool
}

type visitor struct {
	Visitor
	tab  uint64
	role Role
}

// is reports whether two visitors are one tab.
func (v *visitor) is(other *visitor) bool { return v.Key == other.Key && v.tab == other.tab }

func (h hello) visitor(key transport.PublicKey, addr transport.Addr) Visitor {
	return Visitor{Key: key, Addr: addr, Name: Printable(h.name, maxPlayerName), Spectator: h.spectator, Ticket: h.ticket}
}

// Visitor returns who has a seat, as of their latest connection. It reports false for a bot, or for nobody.
func (a *Authority[W, I]) Visitor(id PlayerID) (Visitor, bool) {
	if s := a.seatOf(id); s != nil && !s.bot {
		return s.Visitor, true
	}
	return Visitor{}, false
}

// accept holds a place for a client, which gets its seat once it has the level.
func (a *Authority[W, I]) accept(request *transport.Request) error {
	h, err := a.rules.checkHello(request.Hello)
	v := visitor{tab: h.tab, role: h.role, Visitor: h.visitor(request.Key, request.Addr)}
	v.Returning = a.seatKeptFor(&v) != nil
	if err == nil && h.epoch != a.epoch && h.epoch != 0 && a.epoch != 0 {
		err = errors.New(hostGone)
	}
	if err == nil && a.screen != nil {
		err = a.screen(v.Visitor)
	}
	if err == nil {
		err = a.bans.check(v.Key)
	}
	if err == nil && h.resumes != 0 && !h.moved && !a.holds(&v, h.resumes) {
		err = errSeatGone
	}
	if err != nil {
		return err
	}
	s := a.seatKeptFor(&v)
	if s == nil && a.claimed(v.Spectator, &v) >= len(a.section(v.Spectator)) {
		return a.full(v.Spectator)
	}
	a.supersede(&v)
	p := &peer{conn: request.Conn, visitor: v, signals: make([]allowance, len(a.world.lines))}
	if s != nil {
		p.id, s.peer, s.visitor = s.id, p, v
	}
	a.peers = append(a.peers, p)
	return nil
}

// claimed counts the people who have a seat in a section, or are about to, but for a visitor's earlier try.
func (a *Authority[W, I]) claimed(spectators bool, but *visitor) (people int) {
	for _, p := range a.peers {
		if p.id == 0 && p.Spectator == spectators && p.conn.Err() == nil && (but == nil || !p.is(but)) {
			people++
		}
	}
	section := a.section(spectators)
	for i := range section {
		if s := &section[i]; s.id != 0 && !s.bot && (s.peer == nil || s.peer.conn.Err() == nil || a.keeps(s.peer)) {
			people++
		}
	}
	return people
}

func (a *Authority[W, I]) full(spectators bool) error {
	seats := len(a.section(spectators))
	detail := fmt.Sprintf("the match is full (%d of %[1]d)", seats)
	switch {
	case seats == 0:
		detail = "this game takes no spectators"
	case spectators:
		detail = fmt.Sprintf("the match has no room for a spectator (%d of %[1]d)", seats)
	}
	return &transport.Refusal{Reason: transport.ErrFull, Detail: detail}
}

// admit moves each client on toward playing the present level.
func (a *Authority[W, I]) admit() {
	level := &a.world.level
	for _, p := range a.peers {
		switch waited := a.rules.duration(float64(a.tick - p.since)); {
		case p.conn.Err() != nil || p.stage == playing: // its level's last events come first; see broadcast
		case p.stage == connected || p.level != level.levelID:
			a.offer(p)
		case p.stage == ready:
			a.begin(p)
		case p.stage == offered && waited > maxAnswer, p.stage == downloading && waited > maxLoading:
			p.kick("the level took too long to load")
		case p.stage == downloading:
			a.sendPieces(p)
		}
	}
}

// begin starts a stream of snapshots to a client that has the level, and seats it if it is new.
func (a *Authority[W, I]) begin(p *peer) {
	if p.id == 0 {
		n := a.freeSeat(p.Spectator)
		for i := a.maxPlayers - 1; n < 0 && i >= 0 && !p.Spectator; i-- {
			if a.seats[i].bot {
				a.vacate(&a.seats[i], Left, "")
				n = i
			}
		}
		if n < 0 {
			return // whoever made room for it leaves at the end of this tick
		}
		p.id = a.occupy(n, p.Name, p)
	}
	s := a.seatOf(p.id)
	if s == nil || p.level != a.world.level.levelID {
		return // Join kicked them, or changed the level
	}
	if p.inputs == nil {
		if s.expectedUntil == 0 {
			s.inputs = input.NewInbox(a.rules.inputRules, int64(a.tick))
		}
		p.inputs = s.inputs
		row := a.world.roster.Edit(p.id)
		row.name = cmp.Or(p.Name, row.name) // a player may return under another
	}
	a.setAway(s, false)
	a.syncCommands(s)
	s.events.Rewind()
	s.level = p.level.name
	mark := replica.Mark{Number: p.snapshots, Tick: int64(a.tick)}
	p.stage, p.stream = playing, replica.NewSender(a.history, uint32(p.id), mark)
	p.send(start{
		hash: a.world.level.hash, player: p.id, seed: a.publicSeed, maxLag: a.maxLag, grace: a.grace, mark: mark,
		epoch: a.epoch, migrates: a.estate.wanted > 0, term: a.term, fork: int64(a.fork),
		commands: s.queue.received, presses: p.inputs.Presses(), droppedCommands: min(s.queue.dropped, 2*maxKept),
	}.encode())
	s.queue.dropped = 0
}
