package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/lobby/lan"
	"github.com/riposte-net/riposte/party"
)

// listIn lists the match in a directory whose players come straight to the server's port, keeps the entry up to date,
// and closes the directory with the server. It needs the authority and the ports.
func (m *match[W, I]) listIn(ctx context.Context, dir lobby.Directory, at netip.AddrPort) (lobby.Match, error) {
	l, err := m.listing()
	if err != nil {
		return lobby.Match{}, errors.Join(err, dir.Close())
	}
	l.Address, l.Migrate = at.String(), false
	if m.Client != "" {
		l.Page = m.ports.pageAt(at)
	}
	if m.Describe != nil {
		m.Describe(m.authority.World(), &l)
	}
	match, err := dir.Host(ctx, l)
	if err != nil {
		return match, errors.Join(err, dir.Close())
	}
	report := func(status party.Status) {
		if err := dir.Update(status.Listing, status.Seated); err != nil {
			m.log.Warn("the match's listing is out of date", "cause", err)
		}
	}
	clerk := m.referee().Attend(m.authority, party.Stage{Term: party.Term{Listing: l}, Report: report})
	m.directories, m.clerks = append(m.directories, dir), append(m.clerks, clerk.OnUpdate)
	return match, nil
}

// listOnLAN never stops the server, since friends can still type its address.
func (m *match[W, I]) listOnLAN(ctx context.Context) {
	if !m.flags.LAN || m.flags.lobbyOnly() {
		return
	}
	match, err := m.listIn(ctx, lan.New(lan.Config{HostKey: m.authority.PublicKey()}), m.ports.addr)
	if err != nil {
		m.log.Warn("the match cannot be found with --lan, but can be joined by its address", "cause", err)
		return
	}
	m.notices = append(m.notices, "Native clients on your network find it with --lan; its code there is "+match.ID)
}

// venueIn joins a match in such a directory: the one with an id, or else the first that has room.
func (inv *invocation[W, I]) venueIn(
	ctx context.Context, dir lobby.Directory, id string, flags guestFlags,
) (_ Venue, err error) {
	if id == "" {
		id, err = inv.firstWithRoom(ctx, dir, flags)
		if err != nil {
			return Venue{}, err
		}
	}
	// Only the host knows whether this player has a seat already, or wants none.
	match, err := dir.Join(ctx, lobby.Request{Match: id, Resume: true})
	if err != nil {
		return Venue{}, err
	}
	if match.Listing.Address == "" {
		return Venue{}, fmt.Errorf("the match %q names no address", id)
	}
	return inv.venue(invite.Link{Address: match.Listing.Address, Key: match.HostKey}, flags), nil
}

func (inv *invocation[W, I]) firstWithRoom(ctx context.Context, dir lobby.Directory, flags guestFlags) (string, error) {
	filter, err := party.Filter(inv.Game)
	if err != nil {
		return "", err
	}
	filter.Region, filter.Free, filter.Limit = flags.Region, 1, lobby.MaxPage
	page, err := dir.List(ctx, filter)
	for _, m := range page.Matches {
		if !m.Locked || flags.Password != "" {
			return m.ID, nil
		}
	}
	return "", cmp.Or[error](err, lobby.ErrNotFound.Because("no match of this build of %s has room", inv.Title))
}
